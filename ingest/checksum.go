package ingest

import (
	"crypto/md5" //nolint:gosec // data sets publish MD5 sums
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"strings"
)

// checksum hashes what is written to it, to compare with a stated value.
type checksum struct {
	hash.Hash
	algorithm, want string
}

// checksum returns nil if the source states none.
func (s Source) checksum() (*checksum, error) {
	stated := s.Checksum
	if _, fragment, _ := strings.Cut(s.Location, "#"); stated == "" && s.IsURL() {
		stated = strings.Replace(fragment, "=", ":", 1)
	}
	if stated == "" {
		return nil, nil
	}
	stated = strings.ToLower(strings.ReplaceAll(stated, " ", ""))
	for _, sum := range []*checksum{{Hash: md5.New(), algorithm: "md5"}, {Hash: sha256.New(), algorithm: "sha256"}} { //nolint:gosec // see the import
		sum.want = strings.TrimPrefix(stated, sum.algorithm+":")
		if digest, err := hex.DecodeString(sum.want); err == nil && len(digest) == sum.Size() {
			return sum, nil
		}
	}
	return nil, errors.New("a checksum is md5: and 32 hexadecimal digits, or sha256: and 64")
}

// Digest returns the source's checksum as "md5:HEX" or "sha256:HEX", or "" if it has no valid one.
func (s Source) Digest() string {
	if sum, _ := s.checksum(); sum != nil {
		return sum.algorithm + ":" + sum.want
	}
	return ""
}

// finish hashes the rest of the content and compares.
func (c *checksum) finish(rest io.Reader) error {
	if _, err := io.Copy(c, rest); err != nil {
		return cutShort(err)
	}
	if got := hex.EncodeToString(c.Sum(nil)); got != c.want {
		return fmt.Errorf("the %s checksum is %s, not the stated %s", c.algorithm, got, c.want)
	}
	return nil
}

func (w *walker) verifyFile(file io.ReaderAt, size int64) error {
	sum, err := w.source.checksum()
	if sum == nil {
		return err
	}
	return sum.finish(&meter{ctx: w.ctx, r: io.NewSectionReader(file, 0, size)})
}
