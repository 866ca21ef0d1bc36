package eventlog_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest/eventlog"
	"github.com/lastro-ledger/lastro/ingest/eventlog/clustertest"
	"github.com/lastro-ledger/lastro/schema"
)

const writerVariable = "LASTRO_TEST_WRITER"

func TestMain(m *testing.M) {
	clustertest.Main()
	if dir := os.Getenv(writerVariable); dir != "" {
		fmt.Fprintln(os.Stderr, writeUntilKilled(dir))
		os.Exit(1)
	}
	m.Run()
}

// writeUntilKilled prints each acknowledged position and body.
func writeUntilKilled(dir string) error {
	log, err := eventlog.Open(context.Background(), eventlog.Options{DataDir: dir, Resident: true, Receives: true})
	for i := 0; err == nil; i++ {
		var position schema.Position
		body := fmt.Sprint(os.Getpid(), "/", i)
		if position, err = log.Append(context.Background(), delivery(body)); err == nil {
			fmt.Println(position, body)
		}
	}
	return err
}

// startWriter runs a resident process, and returns once it has appended a few records.
// The function that comes back kills it and gives all that it saw acknowledged.
func startWriter(t *testing.T, dir string) (kill func() map[schema.Position]string) {
	writer := exec.CommandContext(bounded(t), os.Args[0])
	writer.Env, writer.Stderr = append(os.Environ(), writerVariable+"="+dir), os.Stderr
	output, err := writer.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, writer.Start())
	lines, acknowledged := bufio.NewScanner(output), map[schema.Position]string{}
	note := func() {
		token, body, _ := strings.Cut(lines.Text(), " ")
		position, err := schema.ParsePosition(token)
		require.NoError(t, err)
		acknowledged[position] = body
	}
	for range 30 {
		require.True(t, lines.Scan())
		note()
	}
	return func() map[schema.Position]string {
		require.NoError(t, writer.Process.Kill())
		for lines.Scan() {
			note()
		}
		require.Error(t, writer.Wait())
		return acknowledged
	}
}

func TestKilledHolderLosesNothingAndItsClientTakesOver(t *testing.T) {
	options := eventlog.Options{DataDir: filepath.Join(t.TempDir(), strings.Repeat("long name ", 15))}
	command := open(t, options)
	for range 3 {
		kill := startWriter(t, options.DataDir)
		mustAppend(t, command, delivery("as a client"))
		acknowledged := kill()
		assert.Subset(t, bodies(t, command), acknowledged)
	}
}

func TestMarkOutlivesAKill(t *testing.T) {
	s := store{t, t.TempDir()}
	last := uint64(len(startWriter(t, s.dir)()))
	s.edit(s.block(1), cut(last, 0))
	_, err := eventlog.Open(bounded(t), s.options())
	requireDamage(t, err, last)
}

func TestReadResumesAcrossHolders(t *testing.T) {
	s := threeBlocks(t)
	command := open(t, s.options())
	var resident *eventlog.Log
	var sequences uint64
	for message, err := range command.Read(bounded(t), 1, 18) {
		require.NoError(t, err)
		sequences++
		require.Equal(t, sequences, message.Sequence)
		switch message.Sequence {
		case 1:
			resident = open(t, eventlog.Options{DataDir: s.dir, Resident: true, Receives: true})
			assert.NoFileExists(t, filepath.Join(s.dir, "run", "handover.sock"), "the resident holds the store")
		case 8:
			require.NoError(t, resident.Close())
		}
	}
	assert.Equal(t, uint64(18), sequences)
}

func TestAppendsSurviveHandovers(t *testing.T) {
	dir := t.TempDir()
	command := open(t, eventlog.Options{DataDir: dir})
	var residents sync.WaitGroup
	for range 2 {
		residents.Go(func() {
			for range 5 {
				log, err := eventlog.Open(bounded(t), eventlog.Options{DataDir: dir, Resident: true, Receives: true})
				if assert.NoError(t, err) {
					assert.NoError(t, log.Close())
				}
			}
		})
	}
	acknowledged := appendAtOnce(t, 4, 200, command)
	residents.Wait()
	require.Len(t, acknowledged, 800)
	assert.Subset(t, bodies(t, command), acknowledged)
}

func TestManyCommandsAtOnce(t *testing.T) {
	options := eventlog.Options{DataDir: t.TempDir()}
	var commands sync.WaitGroup
	for i := range 12 {
		commands.Go(func() {
			log, err := eventlog.Open(bounded(t), options)
			if !assert.NoError(t, err) {
				return
			}
			_, err = log.Append(bounded(t), delivery(fmt.Sprint(i)))
			assert.NoError(t, err)
			_, err = readMessages(bounded(t), log)
			assert.NoError(t, err)
			assert.NoError(t, log.Close())
		})
	}
	commands.Wait()
	distinct := map[string]bool{}
	for _, body := range bodies(t, open(t, options)) {
		distinct[body] = true
	}
	assert.Len(t, distinct, 12)
}
