package ingest

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// Nothing is ever extracted: members are read in place, and their names are only names.

const tarBlock = 512

func isZip(head []byte) bool { return hasMagic(head, 0, "PK\x03\x04", "PK\x05\x06") }

func isTar(head []byte) bool { return hasMagic(head, 257, "ustar\x00", "ustar ") }

// findCompression returns the decompressor that a stream's first bytes call for, or nil.
func findCompression(head []byte) func(io.Reader) (io.ReadCloser, error) {
	switch {
	case hasMagic(head, 0, "\x1f\x8b\x08"):
		return func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }
	case hasMagic(head, 0, "BZh") && hasMagic(head, 4, "1AY&SY"):
		return func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil }
	case hasMagic(head, 0, "\xfd7zXZ\x00"):
		return func(r io.Reader) (io.ReadCloser, error) {
			plain, err := xz.NewReader(r)
			return io.NopCloser(plain), err
		}
	case hasMagic(head, 0, "\x28\xb5\x2f\xfd"):
		return func(r io.Reader) (io.ReadCloser, error) {
			plain, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
			if err != nil {
				return nil, err
			}
			return plain.IOReadCloser(), nil
		}
	}
	return nil
}

func expansionLimit(size int64) int64 { return MaxFileBytes + MaxExpansion*size }

func errExpansion(size int64) error {
	return fmt.Errorf("the archive's content is %w", tooLarge("bytes for an archive of this size", expansionLimit(size)))
}

func (w *walker) zip(file io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("the archive is damaged or cut short: %w", err)
	}
	room := uint64(expansionLimit(size))
	for _, f := range archive.File {
		if f.UncompressedSize64 > room {
			return errExpansion(size)
		}
		room -= f.UncompressedSize64
	}
	names := memberNames{}
	for _, f := range archive.File {
		entry := Entry{Name: f.Name, Size: int64(f.UncompressedSize64), ModTime: f.Modified, open: f.Open}
		if encrypted := f.Flags&1 != 0; encrypted {
			return errors.New("the archive is encrypted: unpack it first")
		}
		if err := w.archived(entry, f.Mode(), names); err != nil {
			return err
		}
	}
	return nil
}

// tar walks a tar stream, compressed or not, of the given size or -1.
func (w *walker) tar(r io.Reader, size int64) error {
	packed := &meter{ctx: w.ctx, r: r}
	buffered := bufio.NewReaderSize(packed, 1<<18)
	head, err := peek(buffered)
	if err != nil {
		return err
	}
	plain := io.NopCloser(buffered)
	if decompress := findCompression(head); decompress != nil {
		if plain, err = decompress(buffered); err != nil {
			return cutShort(err)
		}
	}
	defer plain.Close()
	known := func() int64 { return max(size, packed.count) }
	if err := w.tarMembers(&meter{ctx: w.ctx, r: plain}, known); err != nil {
		return cutShort(err)
	}
	// A decompressor checks its checksum at the end, past the archive's padding.
	_, err = io.Copy(io.Discard, io.LimitReader(plain, 1<<24))
	return cutShort(err)
}

func (w *walker) tarMembers(stream *meter, packedSize func() int64) error {
	archive, names := tar.NewReader(stream), memberNames{}
	for expanded := int64(0); ; {
		before := stream.count
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF) && stream.count-before < tarBlock:
			return ErrCutShort // between two members, with no end marker
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, tar.ErrHeader):
			return errors.New("not a tar archive, or a damaged one")
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return err
		case header.Size > expansionLimit(packedSize())-expanded:
			return errExpansion(packedSize())
		}
		expanded += tarBlock + max(header.Size, 0)
		mode := header.FileInfo().Mode()
		if header.Typeflag == tar.TypeLink {
			mode = fs.ModeSymlink
		}
		if header.Typeflag != tar.TypeXGlobalHeader {
			if err := w.archived(streamEntry(header.Name, header.Size, header.ModTime, archive), mode, names); err != nil {
				return err
			}
		}
		if _, err := io.Copy(io.Discard, archive); err != nil {
			return err
		}
	}
}

// archived visits a member of an archive under a tidy name.
func (w *walker) archived(e Entry, mode fs.FileMode, names memberNames) error {
	slashed := strings.ReplaceAll(e.Name, `\`, "/") // as some Windows tools write it
	name := validName(path.Clean("/" + slashed)[1:])
	if mode.IsDir() || strings.HasSuffix(slashed, "/") || name == "" || hasJunk(name) {
		return nil
	}
	e.Name = names.unique(name)
	if !mode.IsRegular() {
		return w.emit(failedEntry(e.Name, fmt.Errorf("%w: a link or device inside an archive is not followed", ErrUnknownFormat)))
	}
	return w.member(e)
}

func hasJunk(name string) bool { return slices.ContainsFunc(strings.Split(name, "/"), isJunk) }

// memberNames counts the uses of each name, since an archive may hold one twice.
type memberNames map[string]int

func (m memberNames) unique(name string) string {
	if m[name]++; m[name] == 1 {
		return name
	}
	extension := path.Ext(name)
	return m.unique(fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), m[name], extension))
}
