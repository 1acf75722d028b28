package transcript

import (
	"archive/zip"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/evalgate/evalgate/internal/agent/transcript/jsontree"
	"github.com/evalgate/evalgate/internal/diag"
)

// Inspect's .eval log is a zip archive with a header and a JSON file for each sample.

func isZip(file *os.File) bool {
	magic := make([]byte, 4)
	_, err := file.ReadAt(magic, 0)
	return err == nil && string(magic) == "PK\x03\x04"
}

func (r *fileReader) readInspectArchive(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return diag.File(r.path, err)
	}
	archive, err := zip.NewReader(file, info.Size())
	if err != nil {
		return diag.File(r.path, fmt.Errorf("this zip archive is damaged or incomplete (%w); copy it again", err))
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	latest := map[string]*zip.File{} // an entry that is written again replaces the earlier one
	for _, entry := range archive.File {
		latest[entry.Name] = entry
	}
	if latest["header.json"] == nil && latest["_journal/start.json"] == nil {
		return diag.File(r.path, fmt.Errorf("this zip archive is not an Inspect log; unpack it, and name the transcripts in it"))
	}
	if r.inspectStatus = "started"; latest["header.json"] != nil {
		header, err := r.readEntry(latest["header.json"])
		if err != nil {
			return err
		}
		r.inspectStatus = strings.Clone(cmp.Or(header.Get("status").Str(), r.inspectStatus))
	}
	for _, entry := range archive.File {
		if r.isStopped() {
			break
		}
		if strings.HasPrefix(entry.Name, "samples/") && strings.HasSuffix(entry.Name, ".json") && latest[entry.Name] == entry {
			sample, err := r.readEntry(entry)
			if err != nil {
				return err
			}
			r.records.add(sample)
		}
	}
	return nil
}

func (r *fileReader) readEntry(entry *zip.File) (*node, error) {
	n, err := parseEntry(entry)
	if err != nil {
		return nil, diag.File(r.path, fmt.Errorf("%s: %w", excerpt(entry.Name), err))
	}
	return n, nil
}

func parseEntry(entry *zip.File) (*node, error) {
	if entry.UncompressedSize64 > jsontree.MaxSize {
		return nil, fmt.Errorf("this entry is over the limit of %d MiB; log less, as with `--no-log-images`", jsontree.MaxSize>>20)
	}
	in, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer in.Close()
	var data strings.Builder
	if _, err := io.Copy(&data, in); err != nil {
		return nil, err
	}
	return jsontree.Parse(data.String(), 1)
}
