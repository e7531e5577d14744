package train

import "math/rand/v2"

// purpose separates the streams of random numbers.
type purpose uint64

const (
	forWeights purpose = iota + 1
	forGroups
	forOrder
	forExample
	forValidation
)

// reseed starts the stream that belongs to the seed, a purpose and two counters.
func reseed(source *rand.PCG, seed uint64, p purpose, a, b int) {
	source.Seed(mix(seed+mix(uint64(p))), mix(mix(uint64(a)+1)+uint64(b)))
}

func newRand(seed uint64, p purpose, a, b int) *rand.Rand {
	source := new(rand.PCG)
	reseed(source, seed, p, a, b)
	return rand.New(source)
}

// mix is SplitMix64's finaliser, which makes neighbouring counters unrelated.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// order is the endless sequence of training items: each epoch is a fresh shuffle. Items stay within
// groups of neighbours, so that a worker's cache need hold only one group at a time.
type order struct {
	seed         uint64
	count, group int
	epoch        int
	shuffled     []int
}

// batch fills items with a step's part of the sequence.
func (o *order) batch(step int, items []int) {
	for i := range items {
		position := step*len(items) + i
		if epoch := position / o.count; epoch != o.epoch || o.shuffled == nil {
			o.shuffle(epoch)
		}
		items[i] = o.shuffled[position%o.count]
	}
}

func (o *order) shuffle(epoch int) {
	groups := 1
	if o.group > 0 {
		groups = (o.count + o.group - 1) / o.group
	}
	o.epoch, o.shuffled = epoch, o.shuffled[:0]
	for _, g := range newRand(o.seed, forGroups, epoch, 0).Perm(groups) {
		first, end := g*o.count/groups, (g+1)*o.count/groups
		for _, i := range newRand(o.seed, forOrder, epoch, g).Perm(end - first) {
			o.shuffled = append(o.shuffled, first+i)
		}
	}
}
