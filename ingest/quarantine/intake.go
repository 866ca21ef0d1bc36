package quarantine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/time/rate"

	"github.com/lastro-ledger/lastro/ingest/internal/localdb"
	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/sqlite"
)

const (
	defaultMaxBytes = 64 << 20
	// Strangers together may fill one part in strangersShare, and one network of them one in networkShare.
	strangersShare, networkShare = 2, 8
	// strangersTime is how long their deliveries are kept. Those of trusted networks never expire.
	strangersTime = 30 * 24 * time.Hour

	// maxBodyBytes is many times a real delivery; a larger body is not kept.
	maxBodyBytes = 16 << 10
	// rowBytes stands for what SQLite adds to each row.
	rowBytes = 256
	// queueLength bounds the deliveries that wait for the disk, in each of the two queues.
	queueLength = 1024
	// maxTrusted bounds the networks remembered.
	maxTrusted = 4096
)

// Intake fills a quarantine from a running receiver, in the background. It implements ingest.Quarantine.
type Intake struct {
	store    *Quarantine
	maxBytes int64

	trusted      sync.Map // of netip.Prefix
	trustedCount atomic.Int64
	// Strangers queue apart, so that a flood cannot keep a provider's delivery from the disk either.
	fromTrusted, fromStrangers chan offer
	newlyTrusted               chan netip.Prefix
	stop, stopped              chan struct{}

	dropped   prometheus.Counter
	complaint rate.Sometimes
}

type offer struct {
	delivery schema.Record
	network  netip.Prefix
	trusted  bool
}

// Intake starts taking deliveries, up to maxBytes in all (0 for 64 MiB). The registry may be nil.
func (q *Quarantine) Intake(maxBytes int64, registry prometheus.Registerer) (*Intake, error) {
	in := &Intake{
		store: q, maxBytes: cmp.Or(maxBytes, defaultMaxBytes),
		fromTrusted: make(chan offer, queueLength), fromStrangers: make(chan offer, queueLength),
		newlyTrusted: make(chan netip.Prefix, maxTrusted),
		stop:         make(chan struct{}), stopped: make(chan struct{}),
		complaint: rate.Sometimes{Interval: time.Minute},
	}
	for text, err := range sqlite.Each(context.Background(), q.db, sqlite.Value[string], `SELECT network FROM trusted`) {
		if err != nil {
			return nil, err
		}
		network, _ := netip.ParsePrefix(text) // an unknown address was stored as the zero prefix
		in.trusted.Store(network, true)
		in.trustedCount.Add(1)
	}
	in.dropped = promauto.With(registry).NewCounter(prometheus.CounterOpts{
		Name: "lastro_quarantine_dropped_total",
		Help: "Deliveries with a bad signature that the quarantine had no room for.",
	})
	localdb.Gauge(registry, "lastro_quarantine_depth", "Deliveries in quarantine.", func() (int64, error) {
		return sqlite.One[int64](context.Background(), q.db, `SELECT count(*) FROM held`)
	})
	go in.run()
	return in, nil
}

// networkOf widens an address to the block that one party commonly controls.
func networkOf(sender netip.Addr) netip.Prefix {
	if sender.Is4() {
		return netip.PrefixFrom(sender, 24).Masked()
	}
	return netip.PrefixFrom(sender, 48).Masked()
}

// Trust implements ingest.Quarantine.
func (in *Intake) Trust(sender netip.Addr) {
	network := networkOf(sender)
	if _, known := in.trusted.Load(network); known || in.trustedCount.Add(1) > maxTrusted {
		return
	}
	in.trusted.Store(network, true)
	in.newlyTrusted <- network // never blocks: it holds maxTrusted
}

// Offer implements ingest.Quarantine.
func (in *Intake) Offer(delivery schema.Record, sender netip.Addr) {
	offered, queue := offer{delivery: delivery, network: networkOf(sender)}, in.fromStrangers
	if _, offered.trusted = in.trusted.Load(offered.network); offered.trusted {
		queue = in.fromTrusted
	}
	if len(delivery.Body) > maxBodyBytes {
		in.dropped.Inc()
		return
	}
	select {
	case queue <- offered:
	default:
		in.dropped.Inc()
	}
}

// Close writes what is queued and stops. Nothing may be offered after it.
func (in *Intake) Close() {
	close(in.stop)
	<-in.stopped
}

func (in *Intake) run() {
	defer close(in.stopped)
	in.expire()
	hourly := time.Tick(time.Hour)
	for {
		select {
		case offered := <-in.fromTrusted:
			in.write(offered)
		case offered := <-in.fromStrangers:
			in.write(offered)
		case network := <-in.newlyTrusted:
			in.remember(network)
		case <-hourly:
			in.expire()
		case <-in.stop:
			for len(in.newlyTrusted) > 0 {
				in.remember(<-in.newlyTrusted)
			}
			in.write()
			return
		}
	}
}

func (in *Intake) remember(network netip.Prefix) {
	_, err := in.store.db.Exec(`INSERT OR IGNORE INTO trusted VALUES (?)`, network.String())
	in.complain(err)
}

func (in *Intake) expire() {
	_, err := in.store.db.Exec(`DELETE FROM held WHERE received < ? AND network NOT IN trusted`,
		ledger.InstantOf(time.Now().Add(-strangersTime)))
	in.complain(err)
}

func (in *Intake) complain(err error) {
	if err != nil {
		in.complaint.Do(func() { in.store.logger.Error("cannot write to the quarantine", "cause", err) })
	}
}

// write commits some offers together with all that are queued.
func (in *Intake) write(offers ...offer) {
	for _, queue := range []chan offer{in.fromTrusted, in.fromStrangers} {
		for range len(queue) {
			offers = append(offers, <-queue)
		}
	}
	dropped, err := in.admit(offers)
	if err != nil {
		dropped = len(offers)
	}
	in.dropped.Add(float64(dropped))
	in.complain(err)
}

// admit commits the offers that fit, and counts those that do not.
func (in *Intake) admit(offers []offer) (dropped int, err error) {
	tx, err := in.store.db.Begin()
	if err != nil {
		return 0, err
	}
	defer tx.Rollback() //nolint:errcheck // it does nothing after the commit
	var total, strangers int64
	err = tx.QueryRow(`SELECT coalesce(sum(bytes), 0), coalesce(sum(bytes) FILTER (WHERE network NOT IN trusted), 0)
		FROM usage`).Scan(&total, &strangers)
	if err != nil {
		return 0, err
	}
	for _, offered := range offers {
		delivery, network := offered.delivery, offered.network.String()
		size := int64(delivery.StoredSize() + rowBytes)
		fits := total+size <= in.maxBytes
		if fits && !offered.trusted {
			var own int64
			if err := tx.QueryRow(`SELECT coalesce(sum(bytes), 0) FROM usage WHERE network = ?`, network).Scan(&own); err != nil {
				return 0, err
			}
			fits = strangers+size <= in.maxBytes/strangersShare && own+size <= in.maxBytes/networkShare
		}
		if !fits {
			dropped++
			continue
		}
		result, err := tx.Exec(`INSERT OR IGNORE INTO held (digest, network, received, size, frame) VALUES (?, ?, ?, ?, ?)`,
			digestOf(&delivery), network, delivery.At, size, schema.EncodeFrame(delivery.At, []schema.Record{delivery}))
		if err != nil {
			return 0, err
		}
		inserted, _ := result.RowsAffected() // the driver's count never fails
		if total += size * inserted; !offered.trusted {
			strangers += size * inserted
		}
	}
	return dropped, tx.Commit()
}

// digestOf is the same for a provider's retries of one delivery. It covers the signature, or what
// ingest noted of the other credentials, so a forged copy that comes first cannot take the real one's place.
func digestOf(delivery *schema.Record) []byte {
	digest := sha256.New()
	digest.Write([]byte(delivery.Source + "\n" + cmp.Or(delivery.Headers.Get("Signature"), string(delivery.Headers)) + "\n"))
	digest.Write(delivery.Body)
	return digest.Sum(nil)
}
