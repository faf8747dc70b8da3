package worker

import (
	"context"
	"os"
	"time"

	"github.com/jlci/jlci/internal/result"
	"github.com/jlci/jlci/internal/worker/protocol"
)

// Edit is a file of a developed package, as the worker has loaded it and as it is now.
type Edit = protocol.Edit

// Reload applies edits of the packages in folders, and says why not if it has not. isFinal says that no later edit can be applied either.
func (p *Process) Reload(ctx context.Context, folders []string, edits []Edit, limit time.Duration) (whyNot string, isFinal bool) {
	return p.reload(ctx, protocol.Reload{Edits: edits}, folders, limit)
}

// Rehearse loads Revise, which may first have to precompile, and readies it for edits of these files. It says why not if there is no Revise.
func (p *Process) Rehearse(ctx context.Context, folders []string, unchanged ...Edit) (whyNot string) {
	whyNot, _ = p.reload(ctx, protocol.Reload{Edits: unchanged, IsRehearsal: true}, folders, 0)
	return whyNot
}

func (p *Process) reload(ctx context.Context, message protocol.Reload, folders []string, limit time.Duration) (whyNot string, isFinal bool) {
	message.ToolsLoadPath = withUserTools([]string{"@stdlib"})
	for _, folder := range folders {
		message.Folders = append(message.Folders, folder+string(os.PathSeparator))
	}
	// What Revise prints is not the tests'.
	reply := p.exchange(ctx, request{message: message, limit: limit})
	if isFinal = reply.Status != result.Passed; len(reply.Warnings) > 0 {
		return reply.Warnings[0].Message, isFinal
	} else if isFinal {
		return "the kept process did not answer", true
	}
	return "", false
}

// ForgetSetups has each setup module evaluated again when it is next needed.
func (p *Process) ForgetSetups() {
	clear(p.definedSetups)
}

// IsAlive is false for an idle process that has ended.
func (p *Process) IsAlive() bool {
	return p.Usable() && !p.hasExited()
}
