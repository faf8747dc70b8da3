package format

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/rivo/uniseg"

	"github.com/jlci/jlci/internal/event"
	"github.com/jlci/jlci/internal/result"
)

const (
	barCells = 20
	// The bar is drawn by the clock and not for each event, so that thousands of quick items cost it nothing.
	barInterval    = 100 * time.Millisecond
	eraseLine      = "\r\x1b[K"
	defaultColumns = 80
	// longTask is the time after which an item has a clock of its own.
	longTask = 5 * time.Second
)

// progressBar is a Writer that keeps a line of progress below all that is written through it.
type progressBar struct {
	terminal io.Writer
	options  Options
	started  time.Time

	mutex               sync.Mutex
	timer               *time.Timer
	total, done, failed int
	// sets has whether each test set that has finished failed. Their number is not known beforehand, so they are not in total.
	sets map[task]bool
	// running has the oldest first, since that is the one being waited for.
	running []runningTask
	waiting string
	// drawn is the bar that is on the screen, if any.
	drawn            string
	midLine, stopped bool
}

type runningTask struct {
	task  task
	title string
	// since is the bar's clock when it started.
	since time.Duration
	// isScript says that it reports test sets, and step names the latest to finish, or one that has been running for long.
	isScript bool
	step     string
}

func newProgressBar(terminal io.Writer, options Options) *progressBar {
	b := &progressBar{terminal: terminal, options: options, started: time.Now(), sets: map[task]bool{}}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.timer = time.AfterFunc(barInterval, b.draw)
	return b
}

func (b *progressBar) follow(e event.Event, s *stream) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch e.Type {
	case event.RunStarted:
		b.total, b.waiting = s.collector.Planned(), "starting Julia"
	case event.Waiting:
		// The bar has clocks that move, and names the running items itself.
		if e.Item != "" {
			b.noteStep(e, "in "+e.Subject)
		} else if e.Subject != "" {
			b.waiting = "waiting for " + oneLine(e.Subject)
		}
	case event.ItemStarted:
		started := runningTask{task: taskOf(e), title: s.title(taskOf(e)), since: time.Since(b.started), isScript: s.items[e.Item].ReportsCases}
		if e.Attempt > 1 {
			started.title += fmt.Sprintf(" #%d", e.Attempt)
		}
		// Under --repeat, an attempt is followed by the next with no event between them.
		b.running, b.waiting = append(slices.DeleteFunc(b.running, func(r runningTask) bool { return r.task == started.task }), started), ""
	case event.CaseFinished:
		b.sets[taskOf(e)] = e.Outcome.Status.Failing()
		b.noteStep(e, "after "+e.Case.Name)
	case event.CaseWithdrawn:
		if b.sets[taskOf(e)] {
			b.failed--
		}
		delete(b.sets, taskOf(e))
	case event.AttemptFailed, event.ItemFinished:
		b.running, b.waiting = slices.DeleteFunc(b.running, func(r runningTask) bool { return r.task == taskOf(e) }), ""
		if e.Type == event.ItemFinished {
			b.done++
		}
	case event.RunFinished:
		b.stopped = true
	}
	if e.EndsCase() && e.Outcome.Status.Failing() {
		b.failed++
	}
}

func (b *progressBar) noteStep(e event.Event, step string) {
	if at := slices.IndexFunc(b.running, func(r runningTask) bool { return r.task == task{e.Item, e.Profile} }); at >= 0 {
		b.running[at].step = step
	}
}

func (b *progressBar) Write(text []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.erase()
	b.midLine = len(text) > 0 && text[len(text)-1] != '\n'
	return b.terminal.Write(text)
}

func (b *progressBar) stop() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.stopped = true
	b.timer.Stop()
	b.erase()
}

// erase and draw ignore errors: the next Write reports a terminal that has gone away.
func (b *progressBar) erase() {
	if b.drawn != "" {
		_, _ = io.WriteString(b.terminal, eraseLine)
		b.drawn = ""
	}
}

func (b *progressBar) draw() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.stopped {
		return
	}
	b.timer.Reset(barInterval)
	if b.midLine || b.total == 0 {
		return
	}
	if line := b.line(cmp.Or(b.options.BarWidth(), defaultColumns), time.Since(b.started)); line != b.drawn {
		_, _ = io.WriteString(b.terminal, eraseLine+line)
		b.drawn = line
	}
}

// line is narrower than columns, since a line that wraps cannot be erased.
func (b *progressBar) line(columns int, elapsed time.Duration) string {
	cells, fill := min(barCells, columns/4), green
	failed := ""
	if b.failed > 0 {
		failed, fill = fmt.Sprintf(", %d failed", b.failed), red
	}
	var activities []string
	for _, r := range b.running {
		if took := elapsed - r.since; took >= longTask {
			r.title += " (" + clockTime(took) + ")"
		}
		if r.step != "" && b.total == 1 {
			r.title = oneLine(r.step)
		} else if r.step != "" {
			r.title += " " + oneLine(r.step)
		}
		activities = append(activities, r.title)
	}
	if b.waiting != "" {
		activities = append(activities, b.waiting)
	}
	var line strings.Builder
	room := columns - 1
	add := func(s style, text string) {
		text = ansi.Truncate(text, room, "")
		room -= uniseg.StringWidth(text)
		line.WriteString(b.options.paint(s, text))
	}
	filled := cells * b.done / b.total
	add(fill, strings.Repeat("█", filled))
	rest := cells - filled
	// Nobody knows how much of a script is left, so a block travels through what is not filled.
	if rest > 0 && slices.ContainsFunc(b.running, func(r runningTask) bool { return r.isScript }) {
		before := int(elapsed/barInterval) % rest
		add(faint, strings.Repeat("░", before))
		add(fill, "▓")
		rest -= before + 1
	}
	add(faint, strings.Repeat("░", rest))
	add(bold, " "+b.count())
	add(red, failed)
	add(faint, "  "+clockTime(elapsed)+"  "+strings.Join(activities, ", "))
	return line.String()
}

func (b *progressBar) count() string {
	jobs, sets := fmt.Sprintf("%d/%d", b.done, b.total), result.Plural(len(b.sets), "test set")
	switch {
	case len(b.sets) == 0:
		return jobs
	case b.total == 1:
		return sets
	}
	return jobs + ", " + sets
}

func clockTime(elapsed time.Duration) string {
	return fmt.Sprintf("%d:%02d", elapsed/time.Minute, elapsed%time.Minute/time.Second)
}
