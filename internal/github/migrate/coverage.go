package migrate

import (
	"strings"

	"gopkg.in/yaml.v3"
)

const (
	codecov         = "codecov/codecov-action"
	processCoverage = "julia-actions/julia-processcoverage"
)

var (
	codecovSteps   = []string{codecov, "julia-actions/julia-uploadcodecov"}
	coverallsSteps = []string{"coverallsapp/github-action", "julia-actions/julia-uploadcoveralls"}
)

// carryCoverage measures coverage only if some step read it, and uploads it only where one did.
func (m *migration) carryCoverage() {
	var toCodecov, toCoveralls, isRead bool
	for _, leg := range m.legs {
		if s := leg.stepUsing(codecovSteps...); s != nil {
			toCodecov = true
			m.carryCodecovToken(leg.job, s)
			m.carryUploadFailure(leg, s.With.input("fail_ci_if_error"))
		}
		if s := leg.stepUsing(coverallsSteps...); s != nil {
			toCoveralls = true
			m.carryUploadFailure(leg, s.With.input("fail-on-error"))
		}
		isRead = isRead || leg.stepUsing(processCoverage) != nil
	}
	if !toCodecov && !toCoveralls && !isRead {
		m.set("coverage", "false")
	}
	if m.With["coverage"] == "false" {
		delete(m.With, "fail-on-upload-error")
		return
	}
	m.setSwitch("codecov", toCodecov)
	m.setSwitch("coveralls", toCoveralls)
}

func (m *migration) carryUploadFailure(leg *oldLeg, node yaml.Node) {
	if text, known := leg.contexts.textOf(node); !known {
		m.note(leg.job.at(node.Line), "Whether a failed upload fails the job could not be evaluated. It does not now; fail-on-upload-error: true changes that.")
	} else if strings.EqualFold(text, "true") {
		m.setSwitch("fail-on-upload-error", true)
	}
}

func (m *migration) carryCodecovToken(j *job, s *step) {
	for _, token := range []yaml.Node{s.With.input("token"), s.Env["CODECOV_TOKEN"]} {
		if name := secretIn(token); name == "" && token.Value != "" {
			m.note(j.at(token.Line), "Codecov's token is not a plain secret. Store it as the secret CODECOV_TOKEN.")
		} else if m.CodecovSecret == "" {
			m.CodecovSecret = name
		}
	}
	if node := s.With.input("use_oidc"); !node.IsZero() {
		m.note(j.at(node.Line), "jlci uploads to Codecov with a token, not with OIDC. Store one as the secret CODECOV_TOKEN.")
	}
}
