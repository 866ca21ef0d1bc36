package eventlog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/lastro-ledger/lastro/schema"
)

// names derives a log's subjects from its stream's name, so that ledgers can share a cluster.
type names string

const defaultStream names = "LASTRO"

func (n names) stream() string    { return string(n) }
func (n names) records() string   { return string(n) + ".log.records" }
func (n names) decisions() string { return string(n) + ".log.decisions" }

// appended is where the server announces each stored message, without its data.
func (n names) appended() string { return string(n) + ".appended.>" }

func (n names) message(sequence uint64, subject string, data []byte) schema.Message {
	return schema.Message{Sequence: sequence, Data: data, Decision: subject == n.decisions()}
}

// restoring leads the subjects of a stream while it is being restored.
func (n names) restoring() string { return string(n) + ".log.restoring." }

func (n names) subjectOf(message schema.Message, restoring bool) string {
	subject := n.records()
	if message.Decision {
		subject = n.decisions()
	}
	if restoring {
		return n.restoring() + strings.TrimPrefix(subject, string(n)+".log.")
	}
	return subject
}

// stage is how far a restore has come with a stream. It is kept in the stream's metadata.
type stage string

const (
	stageKey = "lastro.restoring"

	inService stage = ""
	// emptying streams hold deliveries that came before the restore, and are to follow the backup.
	emptying stage = "emptying"
	filling  stage = "true"
)

func stageOf(config jetstream.StreamConfig) stage { return stage(config.Metadata[stageKey]) }

// at returns a stream's settings for a stage. During a restore it listens on other subjects,
// so the server itself keeps out every append but the restore's, whichever machine sends it.
func (n names) at(stage stage, config jetstream.StreamConfig) jetstream.StreamConfig {
	config.Metadata = maps.Clone(config.Metadata)
	if stage == inService {
		config.Subjects, config.SubjectTransform = []string{n.records(), n.decisions()}, nil
		delete(config.Metadata, stageKey)
		return config
	}
	config.Subjects, config.Metadata = []string{n.restoring() + ">"}, map[string]string{stageKey: string(stage)}
	config.SubjectTransform = &jetstream.SubjectTransformConfig{Source: n.restoring() + ">", Destination: string(n) + ".log.>"}
	return config
}

func (l *Log) createStream(ctx context.Context, s *session, stage stage) (*jetstream.StreamInfo, error) {
	config := jetstream.StreamConfig{
		Name:        l.names.stream(),
		Description: "Lastro's log: the only record of the money. Never trim it.",
		Storage:     jetstream.FileStorage,
		Retention:   jetstream.LimitsPolicy,
		Discard:     jetstream.DiscardNew,
		DenyDelete:  true,
		DenyPurge:   true,
		AllowDirect: true,
		RePublish:   &jetstream.RePublish{Source: l.names.stream() + ".log.>", Destination: l.names.appended(), HeadersOnly: true},
	}
	l.backend.tune(&config)
	if _, err := s.js.CreateStream(ctx, l.names.at(stage, config)); err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return nil, fmt.Errorf("create stream %s: %w", config.Name, err)
	}
	return s.info(ctx)
}

// checkConfig refuses a stream that could drop a record, or that Lastro could not read back.
func (n names) checkConfig(c jetstream.StreamConfig) error {
	if stageOf(c) != inService {
		c = n.at(inService, c)
	}
	var needs []string
	for _, rule := range []struct {
		met  bool
		need string
	}{
		{c.Storage == jetstream.FileStorage, "file storage"},
		{c.Retention == jetstream.LimitsPolicy, "limits retention"},
		{c.MaxAge == 0, "no max_age"},
		{c.MaxMsgs <= 0, "no max_msgs"},
		{c.MaxMsgsPerSubject <= 0, "no max_msgs_per_subject"},
		{c.MaxBytes <= 0 || c.Discard == jetstream.DiscardNew, "no max_bytes unless discard is new"},
		{c.MaxMsgSize <= 0 || c.MaxMsgSize >= schema.MaxMessageBytes, "no max_msg_size"},
		{c.DenyDelete, "deny_delete"},
		{c.DenyPurge, "deny_purge"},
		{!c.AllowRollup, "no allow_rollup_hdrs"},
		{!c.AllowMsgTTL, "no allow_msg_ttl"},
		{c.PersistMode == jetstream.DefaultPersistMode, "the default persist_mode"},
		{!c.NoAck, "acknowledgements"},
		{c.AllowDirect, "allow_direct"},
		{c.Mirror == nil && len(c.Sources) == 0 && c.SubjectTransform == nil, "no mirror, sources or subject_transform"},
		{slices.Equal(slices.Sorted(slices.Values(c.Subjects)), []string{n.decisions(), n.records()}),
			"exactly the subjects " + n.records() + " and " + n.decisions()},
	} {
		if !rule.met {
			needs = append(needs, rule.need)
		}
	}
	if len(needs) > 0 {
		return fmt.Errorf("%w: stream %s needs %s; change it, or name a new stream for Lastro to create",
			ErrUnsafe, c.Name, strings.Join(needs, ", "))
	}
	return nil
}
