//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/creachadair/jrpc2/channel"

	"github.com/jlci/jlci/internal/pool"
	"github.com/jlci/jlci/internal/result"
)

const serveTitle = "Serve"

func (b *bench) serveComparisons() []comparison {
	return []comparison{
		{serveTitle + ": a second run of 1 item", false, b.secondRun},
		{serveTitle + ": from the start to the first verdict", false, func() ([]timedCommand, error) { return b.againstRun("one", 1) }},
		{serveTitle + ": 10,000 items", true, func() ([]timedCommand, error) { return b.againstRun("ten-thousand", 10000) }},
	}
}

func (b *bench) jlciServe() timedCommand {
	return timedCommand{name: "jlci serve", args: []string{b.jlci, "serve"}, env: b.warmDepot()}
}

// againstRun times a new server, with its discovery, up to the last verdict.
func (b *bench) againstRun(name string, items int) ([]timedCommand, error) {
	dir, serve := filepath.Join(b.dir, name), b.jlciServe()
	serve.instead = func() (took time.Duration, err error) {
		began := time.Now()
		err = b.withServer(serve, func(s *serverProcess) error {
			params, err := s.discover(dir, b.julia)
			if err == nil {
				err = s.runTests(params)
			}
			took = s.lastVerdict.Sub(began)
			return err
		})
		return took, err
	}
	return []timedCommand{b.jlciRun("jlci run", dir, b.warmDepot()), serve.within(1.2)}, writePackage(dir, trivialItems(items))
}

// secondRun starts each server anew, and times the request that follows its first at once.
func (b *bench) secondRun() ([]timedCommand, error) {
	dir := filepath.Join(b.dir, "one")
	var params map[string]any
	if err := writePackage(dir, trivialItems(1)); err != nil {
		return nil, err
	}
	err := b.withServer(b.jlciServe(), func(s *serverProcess) (err error) {
		params, err = s.discover(dir, b.julia)
		return err
	})
	servers := []timedCommand{b.jlciServe()}
	if b.peerServer != "" {
		servers = []timedCommand{{name: "the peer's server", args: []string{"sh", "-c", b.peerServer}}, servers[0].within(0.1)}
	}
	for i, server := range servers {
		servers[i].instead = func() (time.Duration, error) {
			var took time.Duration
			err := b.withServer(server, func(s *serverProcess) error {
				firstErr, began := s.runTests(params), time.Now()
				defer func() { took = time.Since(began) }()
				return errors.Join(firstErr, s.runTests(params))
			})
			return took, err
		}
	}
	return servers, err
}

// serverProcess is a server of the editors' protocol.
type serverProcess struct {
	frames      channel.Channel
	requests    int
	passed      int
	lastVerdict time.Time
}

func (b *bench) withServer(c timedCommand, use func(*serverProcess) error) error {
	cmd := b.command(c)
	out, outErr := cmd.StdoutPipe()
	in, inErr := cmd.StdinPipe()
	if err := errors.Join(outErr, inErr, cmd.Start()); err != nil {
		return err
	}
	frames := channel.Header("")(out, in)
	return errors.Join(use(&serverProcess{frames: frames}), frames.Close(), cmd.Wait())
}

func (s *serverProcess) call(method string, params, answer any) error {
	s.requests++
	request, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": s.requests, "method": method, "params": params})
	if err := s.frames.Send(request); err != nil {
		return err
	}
	for {
		var message struct {
			Method        string
			Result, Error json.RawMessage
		}
		frame, err := s.frames.Recv()
		if err := errors.Join(err, json.Unmarshal(frame, &message)); err != nil {
			return err
		}
		switch message.Method {
		case "testItemPassed":
			s.passed, s.lastVerdict = s.passed+1, time.Now()
		case "":
			if message.Error != nil {
				return fmt.Errorf("%s: %s", method, message.Error)
			}
			return json.Unmarshal(message.Result, answer)
		}
	}
}

// discover gives the parameters for a run of all of one package's items, on as many workers as jlci run has.
func (s *serverProcess) discover(dir, julia string) (map[string]any, error) {
	var found struct{ TestItems, TestEnvironments []map[string]any }
	if err := s.call("discover", map[string]string{"rootUri": result.FileURI(dir)}, &found); err != nil {
		return nil, err
	}
	env, units := found.TestEnvironments[0], []any{}
	env["juliaCmd"] = julia
	for _, item := range found.TestItems {
		units = append(units, map[string]any{"testitemId": item["id"], "testEnvId": env["id"], "logLevel": "Info"})
	}
	return map[string]any{
		"testEnvironments": []any{env}, "testItems": found.TestItems, "workUnits": units, "testSetups": []any{}, "maxProcessCount": pool.DefaultSize(),
	}, nil
}

func (s *serverProcess) runTests(params map[string]any) error {
	params["testRunId"], s.passed = fmt.Sprint(s.requests), 0
	err := s.call("createTestRun", params, new(any))
	if units := len(params["workUnits"].([]any)); err == nil && s.passed != units {
		return fmt.Errorf("%d of %d items passed", s.passed, units)
	}
	return err
}
