package transcript

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// yamlAsJSON serves the cassettes that VCR libraries write.
func yamlAsJSON(path string) (io.Reader, error) {
	n, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	decodeBodies(n.Node, new(int64(yamlfile.MaxSize)))
	data, err := json.Marshal(pairExchanges(n.JSON()))
	if err != nil {
		return nil, diag.File(path, err)
	}
	return bytes.NewReader(data), nil
}

// decodeBodies turns binary values into the text that they hold, gzipped or not, up to room bytes in all.
// Any other stays as it is, and its exchange is then reported as not understood.
func decodeBodies(n *yaml.Node, room *int64) {
	for _, child := range n.Content {
		decodeBodies(child, room)
	}
	if n.Tag != "!!binary" && n.Tag != "!binary" {
		return
	}
	body, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(n.Value), ""))
	if unzipped, notGzip := gzip.NewReader(bytes.NewReader(body)); err == nil && notGzip == nil {
		body, err = io.ReadAll(io.LimitReader(unzipped, *room))
	}
	if *room -= int64(len(body)); err == nil && *room > 0 && utf8.Valid(body) {
		n.Tag, n.Value = "!!str", string(body)
	}
}

// pairExchanges joins the two lists in which VCR.py's custom serializers keep a cassette.
func pairExchanges(cassette any) any {
	object, _ := cassette.(map[string]any)
	requests, _ := object["requests"].([]any)
	responses, _ := object["responses"].([]any)
	if len(object) != 2 || len(requests) == 0 || len(requests) != len(responses) {
		return cassette
	}
	exchanges := make([]any, len(requests))
	for i := range requests {
		exchanges[i] = map[string]any{"request": requests[i], "response": responses[i]}
	}
	return exchanges
}
