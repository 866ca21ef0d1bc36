package eventlog

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/mod/semver"

	"github.com/lastro-ledger/lastro/schema"
)

// MinServerVersion is the oldest nats-server that Lastro trusts: the release line it is tested on.
const MinServerVersion = "2.15.0"

const (
	// reportSubject asks every server for its JetStream settings. The system account has to export it.
	reportSubject = "$SYS.REQ.SERVER.PING.JSZ"
	// stragglerWait is how long a server that may be down is waited for, once a majority has answered.
	stragglerWait = 250 * time.Millisecond
)

// serverReport is the part of a server's answer that matters here.
type serverReport struct {
	Server struct {
		Name    string `json:"name"`
		Version string `json:"ver"`
	} `json:"server"`
	Data struct {
		Disabled bool `json:"disabled"`
		Config   struct {
			SyncAlways bool `json:"sync_always"`
		} `json:"config"`
	} `json:"data"`
}

func (c cluster) checkServers(ctx context.Context, s *session, info *jetstream.StreamInfo) error {
	if err := checkVersion(s.conn.ConnectedServerName(), s.conn.ConnectedServerVersion()); err != nil {
		return err
	}
	if limit := s.conn.MaxPayload(); limit < schema.MaxMessageBytes {
		return fmt.Errorf("%w: the server's max_payload is %d bytes and a frame may need %d; set max_payload: 8MB",
			ErrUnsafe, limit, schema.MaxMessageBytes)
	}
	if info.Config.Replicas < c.replicas() {
		return fmt.Errorf("%w: stream %s has %d replicas, not %d; add replicas, or set Lastro's replicas to match",
			ErrUnsafe, info.Config.Name, info.Config.Replicas, c.replicas())
	}

	reports, err := gatherReports(ctx, s.conn, holdersOf(info, s.conn.ConnectedServerName()))
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, nats.ErrPermissionViolation) {
		if c.AllowUnsynced {
			return nil
		}
		return fmt.Errorf("%w: cannot confirm that the servers sync before they acknowledge; "+
			"import %s into Lastro's account as docs/cluster.md shows, or set allow_unsynced", ErrUnsafe, reportSubject)
	}
	for _, report := range reports {
		if err := checkVersion(report.Server.Name, report.Server.Version); err != nil {
			return err
		}
		if !report.Data.Config.SyncAlways && !c.AllowUnsynced {
			return fmt.Errorf("%w: server %s acknowledges before it syncs; give it sync_interval: always, or set allow_unsynced",
				ErrUnsafe, report.Server.Name)
		}
	}
	if err != nil && !c.AllowUnsynced {
		return fmt.Errorf("too few servers answered %s: %w", reportSubject, err)
	}
	return nil
}

func checkVersion(name, version string) error {
	if semver.Compare("v"+version, "v"+MinServerVersion) < 0 {
		return fmt.Errorf("%w: server %s runs nats-server %s; upgrade it to %s or later", ErrUnsafe, name, version, MinServerVersion)
	}
	return nil
}

// holdersOf names the servers that store the stream.
func holdersOf(info *jetstream.StreamInfo, connected string) []string {
	if info.Cluster == nil || info.Cluster.Name == "" {
		return []string{connected}
	}
	holders := []string{info.Cluster.Leader}
	for _, replica := range info.Cluster.Replicas {
		holders = append(holders, replica.Name)
	}
	return holders
}

// gatherReports returns the reports of the holders that are up, and fails unless those are a majority.
func gatherReports(ctx context.Context, conn *nats.Conn, holders []string) (reports []serverReport, err error) {
	inbox := conn.NewInbox()
	replies, err := conn.SubscribeSync(inbox)
	if err != nil {
		return nil, err
	}
	defer replies.Unsubscribe() //nolint:errcheck // fails only on a closed connection
	if err := conn.PublishRequest(reportSubject, inbox, nil); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	majority := len(holders)/2 + 1
	for len(reports) < len(holders) {
		reply, err := replies.NextMsgWithContext(ctx)
		switch {
		case err != nil && len(reports) >= majority:
			return reports, nil
		case err != nil:
			return reports, errors.Join(err, conn.LastError())
		}
		var report serverReport
		if json.Unmarshal(reply.Data, &report) != nil || report.Data.Disabled || !slices.Contains(holders, report.Server.Name) {
			continue
		}
		if reports = append(reports, report); len(reports) == majority {
			time.AfterFunc(stragglerWait, cancel)
		}
	}
	return reports, nil
}
