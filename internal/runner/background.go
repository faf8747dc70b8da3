package runner

import "time"

// background does the dispatcher's slow work. The simulation has one of its own, whose order a seed decides.
type background interface {
	// start begins work, whose last message is the one that it returns.
	start(work func() any)
	// send is for work to send an earlier message.
	send(message any)
	// receive waits for a message, which may be the time.
	receive() any
}

// goroutines is the real background.
type goroutines struct {
	messages chan any
	ticks    <-chan time.Time
}

func (g goroutines) start(work func() any) {
	go func() { g.messages <- work() }()
}

func (g goroutines) send(message any) {
	g.messages <- message
}

func (g goroutines) receive() any {
	select {
	case now := <-g.ticks:
		return now
	case message := <-g.messages:
		return message
	}
}
