package featurex

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/chirpline/chirpline/matrix"
)

// Dictionary is all that features and separation need.
type Dictionary struct {
	Analysis Analysis
	Classes  []string
	Width    int // columns a window
	Sparsity int // most atoms that a window takes from one class's dictionary

	Learned []*matrix.Dense // each class's atoms as NN-KSVD left them
	Split
	Method    string  // that made the split
	Section   int     // rows compared, for Sections
	Threshold float64 // for Sections

	Classifier Classifier
}

// NewDictionary splits the classes' learned atoms by s.Method. The samples are some spectrograms
// of each class. A Logistic classifier has yet to be fitted to the result.
func NewDictionary(ctx context.Context, classes []string, learned []*matrix.Dense, samples [][]*matrix.Dense, r Recipe, s Settings, threads int) (*Dictionary, error) {
	d := &Dictionary{Analysis: r.Analysis, Classes: classes, Width: r.Width, Sparsity: r.Sparsity, Learned: learned, Method: s.Method}
	if s.Classifier == LeastError {
		d.Classifier.Kind = LeastError
	}
	var err error
	switch s.Method {
	case Sections:
		err = d.tuneSections(ctx, samples, s, threads)
	case Usage:
		rng, drawn := newRandom(r.Seed, splittingStream), make([]*windows, len(classes))
		for class := range drawn {
			drawn[class] = r.Analysis.draw(samples[class], r.Width, usageWindows, rng)
		}
		d.Split, err = splitByUsage(ctx, learned, drawn, threads)
	default:
		d.Split = Join(learned)
	}
	if err != nil {
		return nil, err
	}
	return d, d.Validate()
}

// jointSparsity is the most atoms that a window takes from all dictionaries together.
func (d *Dictionary) jointSparsity() int { return 2 * d.Sparsity }

// LearnedAtoms counts the learned atoms of all classes, which is the number of activations.
func (d *Dictionary) LearnedAtoms() (count int) {
	for _, atoms := range d.Learned {
		count += atoms.Rows
	}
	return count
}

// Parts names what a recording is separated into; see PartsOf.
func (d *Dictionary) Parts() []string { return PartsOf(d.Classes) }

// PartsOf returns the classes and then the name of what they share: "common", with underscores
// added if a class has that name.
func PartsOf(classes []string) []string {
	common := "common"
	for slices.Contains(classes, common) {
		common += "_"
	}
	return append(slices.Clone(classes), common)
}

// Pictures returns a part's atoms with a row for each frequency and a column for each time.
func (d *Dictionary) Pictures(part int) []*matrix.Dense {
	var pictures []*matrix.Dense
	for k := range d.Atoms.Rows {
		if d.part(k, len(d.Classes)) == part {
			pictures = append(pictures, byColumn(d.Atoms.Row(k), d.Width).T())
		}
	}
	return pictures
}

// Validate checks that the parts of a dictionary, as read from a file, fit each other.
func (d *Dictionary) Validate() error {
	if err := d.Analysis.Validate(); err != nil {
		return err
	}
	switch {
	case d.Width < 1 || d.Width > MaxWindowSize/d.Analysis.Rows():
		return fmt.Errorf("a window of %d columns is out of range", d.Width)
	case d.Sparsity < 1 || d.Sparsity > MaxSparsity:
		return fmt.Errorf("a sparsity of %d is out of range", d.Sparsity)
	case len(d.Classes) == 0 || len(d.Learned) != len(d.Classes):
		return fmt.Errorf("%d classes have %d dictionaries", len(d.Classes), len(d.Learned))
	}
	for _, atoms := range append([]*matrix.Dense{d.Atoms}, d.Learned...) {
		if err := checkAtoms(atoms, d.Width*d.Analysis.Rows()); err != nil {
			return err
		}
	}
	strays := func(owners []int) bool {
		return len(owners) == 0 || slices.Min(owners) < 0 || slices.Max(owners) >= len(d.Classes)
	}
	if len(d.Owners) != d.Atoms.Rows || slices.ContainsFunc(d.Owners, strays) {
		return errors.New("an atom belongs to no known class")
	}
	learned := d.LearnedAtoms()
	if learned > MaxAtoms {
		return fmt.Errorf("%d atoms are more than the limit of %d", learned, MaxAtoms)
	}
	return d.Classifier.check(len(d.Classes), learned)
}

func checkAtoms(atoms *matrix.Dense, size int) error {
	if atoms == nil || atoms.Rows < 1 || atoms.Rows > MaxAtoms+mostCommon || atoms.Cols != size {
		return errors.New("the atoms are missing, too many, or not the size of a window")
	}
	for k := range atoms.Rows {
		atom := atoms.Row(k)
		if !(math.Abs(float64(matrix.Dot(atom, atom))-1) < 1e-2) || hasNegative(atom) {
			return fmt.Errorf("atom %d is not non-negative and of unit length", k)
		}
	}
	return nil
}

func hasNegative(values []float32) bool {
	for _, v := range values {
		if v < 0 {
			return true
		}
	}
	return false
}
