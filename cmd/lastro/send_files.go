package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lastro-ledger/lastro/schema"
)

// maxPayloadFileBytes bounds one file given to send, which holds all of them in memory.
const maxPayloadFileBytes = 64 << 20

type payload struct {
	origin string
	body   []byte
}

// readPayloads reads a file given to send. Unless raw, it refuses whatever is not a payload,
// since the log would keep that for good.
func (a *app) readPayloads(name string, raw bool) ([]payload, error) {
	input := a.stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	if !raw {
		input = transform.NewReader(input, unicode.BOMOverride(encoding.Nop.NewDecoder()))
	}
	text, err := io.ReadAll(io.LimitReader(input, maxPayloadFileBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxPayloadFileBytes:
		return nil, fmt.Errorf("%s is above %d MiB; split it", name, maxPayloadFileBytes>>20)
	case raw:
		return []payload{{name, text}}, nil
	case !utf8.Valid(text):
		return nil, fmt.Errorf("%s is not UTF-8; save it as that", name)
	}

	bodies, err := splitJSON(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; nothing was sent", name, err)
	}
	payloads := make([]payload, len(bodies))
	for i, body := range bodies {
		payloads[i] = payload{fmt.Sprintf("%s, payload %d", name, i+1), body}
		if body[0] != '{' || len(body) > schema.MaxDeliveryBytes {
			return nil, fmt.Errorf("%s is not a JSON object of at most 1 MiB; nothing was sent", payloads[i].origin)
		}
	}
	return payloads, nil
}

// splitJSON returns the values of a text, and of its arrays, each as it is written there.
func splitJSON(text []byte) (values []json.RawMessage, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var value json.RawMessage
		start := decoder.InputOffset()
		switch err := decoder.Decode(&value); {
		case errors.Is(err, io.EOF) && len(values) == 0:
			return nil, errors.New("it holds no payload")
		case errors.Is(err, io.EOF):
			return values, nil
		case err != nil:
			return nil, locateSyntaxError(text, start, err)
		case value[0] == '[':
			var items []json.RawMessage
			_ = json.Unmarshal(value, &items) // it has just been read as a valid array
			values = append(values, items...)
		default:
			values = append(values, value)
		}
	}
}

// locateSyntaxError adds the line to the error of the value that begins at start.
// It parses that value again, because a Decoder's own offsets skip what lies between values.
func locateSyntaxError(text []byte, start int64, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text[start:], new(json.RawMessage))); ok {
		start += syntax.Offset - 1
	}
	return fmt.Errorf("line %d is not valid JSON (%w)", 1+bytes.Count(text[:max(start, 0)], []byte("\n")), err)
}
