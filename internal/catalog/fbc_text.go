package catalog

import (
	"bytes"
	"io/fs"
	"path"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// readText reads a file as UTF-8, within the limit.
func readText(tree fs.FS, name string) ([]byte, error) {
	file, err := tree.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	// A pipe tells no size.
	allowed := newBudget("it", largestFile)
	var read bytes.Buffer
	if info, err := file.Stat(); err == nil {
		if info.Size() > largestFile {
			return nil, allowed.excess
		}
		read.Grow(int(max(info.Size(), 0)) + bytes.MinRead)
	}
	if _, err := read.ReadFrom(allowed.limit(file)); err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(fromUnicode(), read.Bytes())
	return text, err
}

// fromUnicode lets a byte order mark select the encoding, since Windows tools write one.
func fromUnicode() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// unicodeFS applies fromUnicode to the .indexignore files, which a library reads.
type unicodeFS struct{ fs.FS }

func (u unicodeFS) Open(name string) (fs.File, error) {
	file, err := u.FS.Open(name)
	if err != nil || path.Base(name) != ignoreFile {
		return file, err
	}
	return unicodeFile{File: file, text: transform.NewReader(file, fromUnicode())}, nil
}

type unicodeFile struct {
	fs.File
	text *transform.Reader
}

func (u unicodeFile) Read(buffer []byte) (int, error) { return u.text.Read(buffer) }
