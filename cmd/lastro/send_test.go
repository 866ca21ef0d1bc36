package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func TestSendTakesFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	f := newFolder(t, twoSources)
	s := f.start(freeAddress(t), "ingest")
	send := func(files ...string) []string {
		return append([]string{"send", "--source", "payzu", "--url", s.URL}, files...)
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(paidAtPayZu(2))
	require.NoError(t, err)
	assert.Equal(t, 6, runJSON[struct{ Stored int }](f, exitFine, send(
		f.put("notepad.json", "\ufeff"+paidAtPayZu(1)+"\r\n"),
		f.put("powershell.json", utf16),
		f.put("lines.jsonl", paidAtPayZu(3)+"\n\n"+paidAtPayZu(4)+"\n"),
		f.put("array.json", "[\n "+paidAtPayZu(5)+",\n "+paidAtPayZu(6)+"\n]"),
	)...).Stored)

	piped := f.command("send", "--source", "payzu", "--url", s.URL+"/webhooks/payzu", "-")
	piped.Stdin = strings.NewReader(paidAtPayZu(7))
	require.NoError(t, piped.Run())

	good := f.put("good.json", paidAtPayZu(8))
	for text, want := range map[string]string{
		" \n":                   "holds no payload",
		"{}\n\n{\n\"a\": 1,}":   "line 4 is not valid JSON",
		"{\"a\":":               "line 1 is not valid JSON",
		"[{}, 2]":               "payload 2 is not a JSON object",
		"{\"name\":\"Jo\xe3\"}": "not UTF-8",
	} {
		assert.Contains(t, f.expect(exitFailed, send(good, f.put("bad.json", text))...).stderr, want)
	}
	assert.Equal(t, map[string]string{"payzu production acct": "7.00 0.00"}, f.balances(), "a bad file stops the good one too")
	assert.NotContains(t, f.run("exceptions"), "unreadable")

	f.run(send("--raw", f.put("raw.txt", "not JSON"))...)
	assert.Contains(t, f.run("exceptions"), "unreadable")

	assert.Contains(t, f.expect(exitUsage, "send", good).stderr, "--source")
	assert.Contains(t, f.expect(exitFailed, "send", "--source", "loja", good).stderr, `unknown source "loja"`)
	s.stop()
	assert.Contains(t, f.expect(exitFailed, send(good)...).stderr, "is running there")
}
