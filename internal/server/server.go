// Package server is the front end for editors. It speaks the JSON-RPC protocol of TestItemControllers.jl, and adds discovery.
package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"sync"
	"time"

	"github.com/creachadair/jrpc2"

	"github.com/jlci/jlci/internal/command"
	"github.com/jlci/jlci/internal/session"
)

const (
	// maxRequests are under way at once. Each may start workers, and holds its frame in memory.
	maxRequests = 64
	// idleTime passes before kept workers get Revise ready, since a run that comes meanwhile has to wait.
	idleTime = 2 * time.Second
	// writeTimeout is how long a client may leave a frame unread.
	writeTimeout = 30 * time.Second
)

// Command serves one client.
type Command struct {
	Debug bool `name:"debug" help:"Say on stderr what jlci is doing."`
}

// server is the state of one connection.
type server struct {
	host      *command.Host
	session   *session.Session
	rpc       *jrpc2.Server
	processes *processes
	// alive ends when the client can no longer be answered, or jlci is told to end.
	alive context.Context
	// closing ends when the server is to take no more requests. That cancels the runs.
	closing  context.Context
	shutDown context.CancelFunc
	handlers sync.WaitGroup
	idle     *time.Timer
	// runIDs has those of the runs that are under way.
	runIDs sync.Map

	lock sync.Mutex
	// requests has the function that cancels each one that is under way, by the JSON of its id.
	requests map[string]context.CancelFunc
}

// Run ends with no error when the client asks for that, or closes stdin.
func (c *Command) Run(ctx context.Context, h *command.Host) error {
	if h.Stdio == nil {
		return errors.New("serve needs stdin and stdout")
	}
	config := h.SessionConfig()
	config.SingleRun, config.Reloads, config.BuildAfterTests, config.Color = false, true, nil, false
	if c.Debug {
		config.Debug = h.Stderr
	}
	if h.Stdio.ReadsTerminal() {
		_, _ = io.WriteString(h.Stderr, "jlci serve is for an editor to start. It waits for JSON-RPC on stdin; Ctrl-D ends it.\n")
	}
	return serve(ctx, h, config, newConnection(ctx, h.Stdio.In, h.Stdio.Out, writeTimeout))
}

func serve(ctx context.Context, h *command.Host, config session.Config, conn *connection) error {
	s := &server{host: h, session: session.New(config), alive: conn.alive, requests: map[string]context.CancelFunc{}}
	s.closing, s.shutDown = context.WithCancel(conn.alive)
	defer s.shutDown()
	s.processes, s.idle = &processes{notify: s.notify, byID: map[string]*process{}}, time.AfterFunc(idleTime, s.session.Warm)
	// The library's own limit would hold back the notification that cancels a run.
	s.rpc = jrpc2.NewServer(s, &jrpc2.ServerOptions{AllowPush: true, DisableBuiltin: true, Concurrency: math.MaxInt32})
	s.rpc.Start(conn)

	<-s.closing.Done()
	// Taking the lock waits for an Assign that is under way. Later ones add no handler.
	s.lock.Lock()
	s.idle.Stop()
	s.lock.Unlock()
	s.handlers.Wait()
	s.session.Close(conn.alive)
	conn.stopReading()
	_ = s.rpc.Wait()
	if errors.Is(context.Cause(conn.alive), errClientGone) {
		return nil
	}
	return cmp.Or(context.Cause(ctx), context.Cause(conn.alive))
}

// Assign is called for each message in turn, whereas handlers run at once. So a run is known before any message that cancels it.
func (s *server) Assign(ctx context.Context, _ string) jrpc2.Handler {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.closing.Err() != nil {
		return refuse(jrpc2.Errorf(jrpc2.InvalidRequest, "the server is shutting down"))
	}
	handle := s.handlerOf(jrpc2.InboundRequest(ctx))
	if handle == nil {
		return nil
	}
	s.handlers.Add(1)
	return func(ctx context.Context, request *jrpc2.Request) (any, error) {
		defer s.handlers.Done()
		return handle(ctx, request)
	}
}

// handlerOf gives nil for an unknown method. The caller has the lock.
func (s *server) handlerOf(request *jrpc2.Request) jrpc2.Handler {
	switch request.Method() {
	case "createTestRun":
		return s.admit(s.closing, request, withParams(s.createTestRun))
	// A client may close stdin as soon as it has asked.
	case "discover":
		return s.admit(s.alive, request, withParams(s.discover))
	case "terminateTestProcess":
		return withParams(s.processes.terminate)
	case "$/cancelRequest":
		return withParams(s.cancelRequest)
	case "shutdown":
		s.shutDown()
		return func(context.Context, *jrpc2.Request) (any, error) { return nil, nil }
	}
	return nil
}

// admit gives a handler whose context comes from parent, and which the client can cancel.
func (s *server) admit(parent context.Context, request *jrpc2.Request, handle jrpc2.Handler) jrpc2.Handler {
	switch {
	// The library would hold back all later messages until it had ended.
	case request.IsNotification():
		return nil
	case len(s.requests) >= maxRequests:
		return refuse(jrpc2.Errorf(jrpc2.InvalidRequest, "%d requests are under way, which is the limit", maxRequests))
	}
	ctx, cancel := context.WithCancel(parent)
	s.requests[request.ID()] = cancel
	s.idle.Stop()
	return func(context.Context, *jrpc2.Request) (any, error) {
		defer s.release(request.ID())
		return handle(ctx, request)
	}
}

func (s *server) release(id string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.requests[id]()
	if delete(s.requests, id); s.closing.Err() == nil {
		s.idle.Reset(idleTime)
	}
}

func refuse(err error) jrpc2.Handler {
	return func(context.Context, *jrpc2.Request) (any, error) { return nil, err }
}

// cancelRequest ignores an id that it does not know, since that request may just have ended.
func (s *server) cancelRequest(_ context.Context, params cancelParams) (any, error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if cancel := s.requests[string(params.ID)]; cancel != nil {
		cancel()
	}
	return nil, nil
}

// notify ignores an error, since the connection then ends the server.
func (s *server) notify(method string, params any) {
	_ = s.rpc.Notify(context.Background(), method, params)
}
