//go:build linux

package faults

import (
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lastro-ledger/lastro/ingest/eventlog/clustertest"
)

const (
	stream      = "LASTRO"
	shortOutage = 3 * time.Second // longer than a delivery waits for the log
	longOutage  = 2 * time.Minute
)

// clusterTrial has two ingest processes and two projectors, each on a machine of its own, around three nodes.
type clusterTrial struct {
	*trial
	cluster *clustertest.Cluster
	// outage is how long the next one lasts.
	outage time.Duration
	// links are each receiver's own ways to the nodes.
	links []map[*clustertest.Node]*clustertest.Link
}

func TestFaultsOnACluster(t *testing.T) {
	begin(t)
	disks := onOwnDisks{t}
	c := &clusterTrial{cluster: clustertest.Start(disks), outage: shortOutage}
	var receivers, projectors []*process
	for range 2 {
		external, links := c.cluster.Client()
		c.links = append(c.links, links)
		receivers = append(receivers, newMachine(t, disks.TempDir(), external).receive("ingest"))
		projectors = append(projectors, newMachine(t, disks.TempDir(), &c.cluster.External).launch("project", "--follow"))
	}
	c.trial = newTrial(t, 12_000, 300_000, receivers, projectors)

	faults := []fault{
		{name: "kill ingest", times: 3, inflict: func() { c.crash(pick(c.trial, receivers)) }},
		{name: "kill a projector", times: 3, inflict: func() { c.crash(pick(c.trial, projectors)) }},
		{name: "kill the leader", times: 1, inflict: c.killLeader},
		{name: "pause a node", times: 1, inflict: c.pauseNode},
		{name: "cut a node off from the others", times: 1, inflict: c.isolateNode},
		{name: "cut ingest off from the leader", times: 1, inflict: c.cutOffIngest},
		{name: "take the cluster away", times: 1, inflict: c.takeClusterAway},
		{name: "fill the disks of ingest and a projector", times: 1, fillsDisk: true, inflict: c.fillDisks},
	}
	if *long {
		c.outage = longOutage
		faults = append(faults, fault{name: "fill a node's disk", times: 1, fillsDisk: true, inflict: c.fillNodeDisk})
	}
	c.run(150, faults...)
	c.finish()
	c.awaitDrained()
	c.judge()
	for _, p := range slices.Concat(receivers, projectors) {
		p.stop()
	}
}

func (c *clusterTrial) killNodes(as string, nodes ...*clustertest.Node) {
	for _, node := range nodes {
		node.Kill()
		c.kills[as]++
	}
}

func (c *clusterTrial) startNodes() {
	for _, node := range c.cluster.Nodes {
		node.Start()
	}
}

// awaitDrained waits until deliveries are reaching the log again.
func (c *clusterTrial) awaitDrained() {
	for _, receiver := range c.receivers {
		await(c.t, "a spool to drain", func() bool {
			receiver.requireAlive()
			return receiver.spoolIsEmpty()
		})
	}
}

// killLeader brings it back during the election, or after it.
func (c *clusterTrial) killLeader() {
	c.awaitDrained()
	c.unnoticed(func() {
		c.killNodes("leader", c.cluster.Leader(stream))
		c.linger(8 * time.Second)
		c.startNodes()
		c.awaitDrained()
	})
}

// pauseNode freezes the leader two times in three: it may wake to find that it has been replaced.
func (c *clusterTrial) pauseNode() {
	c.awaitDrained()
	c.unnoticed(func() {
		node := c.likelyLeader()
		node.Pause()
		time.Sleep(shortOutage)
		c.linger(6 * time.Second)
		node.Resume()
	})
}

// isolateNode takes the leader two times in three. Clients still reach it, and at first it believes that it leads.
func (c *clusterTrial) isolateNode() {
	c.awaitDrained()
	c.unnoticed(func() {
		node := c.likelyLeader()
		defer clustertest.Cut(node.Routes...)()
		time.Sleep(shortOutage)
		c.linger(8 * time.Second)
	})
}

// cutOffIngest leaves it the other nodes, through which it must find the log again. One time in three it then loses those too.
func (c *clusterTrial) cutOffIngest() {
	c.awaitDrained()
	c.unnoticed(func() {
		links := pick(c.trial, c.links)
		defer clustertest.Cut(links[c.cluster.Leader(stream)])()
		time.Sleep(shortOutage)
		c.awaitDrained()
	})
	if c.random.IntN(3) == 0 {
		c.unnoticed(func() {
			defer clustertest.Cut(slices.Collect(maps.Values(pick(c.trial, c.links)))...)()
			time.Sleep(shortOutage)
		})
	}
}

func (c *clusterTrial) likelyLeader() *clustertest.Node {
	return pick(c.trial, append(slices.Repeat([]*clustertest.Node{c.cluster.Leader(stream)}, 3), c.cluster.Nodes...))
}

// takeClusterAway also restarts a projector and an ingest while it is away, and kills an ingest as its spool drains.
func (c *clusterTrial) takeClusterAway() {
	c.awaitDrained()
	c.unnoticed(func() {
		c.killNodes("node", c.cluster.Nodes...)
		c.crash(pick(c.trial, c.projectors))
		for start := time.Now(); time.Since(start) < c.outage; {
			c.awaitService()
		}
	})
	c.outage = shortOutage
	c.crash(pick(c.trial, c.receivers))
	c.awaitService()
	if isolated() {
		c.fillSpoolDisk()
	}
	c.startNodes()
	c.cluster.Leader(stream)
	c.linger(500 * time.Millisecond)
	c.crash(pick(c.trial, c.receivers))
}

// fillDisks leaves the cluster well, so deliveries have no need of the disk, even after a restart.
func (c *clusterTrial) fillDisks() {
	c.awaitDrained()
	receiver, projector := pick(c.trial, c.receivers), pick(c.trial, c.projectors)
	receiver.stop() // which removes the spool's journal, so that the next start has to make one
	defer fillDisk(c.t, receiver.dir)()
	receiver.start()
	before := len(projector.printed())
	defer fillDisk(c.t, projector.dir)()
	await(c.t, "the projector to run out of room", func() bool {
		projector.requireAlive()
		return strings.Contains(projector.printed()[before:], "falling behind")
	})
	c.crash(projector)
	c.awaitService()
}

// fillSpoolDisk leaves one ingest with nowhere to put a delivery, and gives it room before the cluster returns.
func (c *clusterTrial) fillSpoolDisk() {
	receiver := pick(c.trial, c.receivers)
	makeRoom := fillDisk(c.t, receiver.dir)
	c.awaitMore(receiver, http.StatusServiceUnavailable)
	receiver.awaitReadiness(http.StatusServiceUnavailable)
	makeRoom()
	c.awaitMore(receiver, http.StatusOK)
	receiver.awaitReadiness(http.StatusOK)
}

// fillNodeDisk leaves the other two to carry on, then frees the room and restarts the node.
func (c *clusterTrial) fillNodeDisk() {
	c.awaitDrained()
	c.unnoticed(func() {
		node := pick(c.trial, c.cluster.Nodes)
		makeRoom := fillDisk(c.t, filepath.Dir(node.Config))
		time.Sleep(shortOutage)
		c.awaitDrained()
		makeRoom()
		c.killNodes("node", node)
		c.startNodes()
	})
}
