// Package apitest is a mock of GitHub on loopback: the endpoints that jlci uses, as GitHub documents them.
package apitest

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"
)

// The one repository, the token that it accepts, and who that token writes as.
const (
	Repository = "octo/Pkg.jl"
	Token      = "ghs_mock"
	Login      = "github-actions[bot]"
)

// Comment is a comment on the one pull request. Its id is its position, counted from 1.
type Comment struct{ Author, Body string }

// Run is a workflow run. One without a conclusion is in progress.
type Run struct {
	ID, Workflow              int64
	Branch, Event, Conclusion string
	Artifacts                 []Artifact
	Jobs                      []Job
}

// Job is a job of a run. One without a conclusion has not ended.
type Job struct{ Name, Conclusion string }

// Artifact is a zip archive that a run uploaded.
type Artifact struct {
	ID      int64
	Name    string
	Zip     []byte
	Expired bool
	Created time.Time
	// ListedSize replaces the archive's true size in lists.
	ListedSize int64
}

// Server's fields may be set and read between requests.
type Server struct {
	// URL is the root of the REST API, under /api/v3 as on GitHub Enterprise Server.
	URL      string
	Head     string
	Comments []Comment
	Runs     []Run // oldest first
	// Intercept sees each API request first, and returns true if it has answered it.
	Intercept func(http.ResponseWriter, *http.Request) bool
	// Requests has the method and path of each API request.
	Requests []string

	mutex   sync.Mutex
	storage string
}

type object = map[string]any

// New starts the API and, on another port, the storage that downloads are redirected to.
func New(t testing.TB) *Server {
	s := &Server{}
	const repo = "/api/v3/repos/" + Repository
	routes := http.NewServeMux()
	routes.HandleFunc("POST /api/graphql", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, object{"data": object{"viewer": object{"login": Login}}})
	})
	routes.HandleFunc("GET "+repo+"/pulls/{id}", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, http.StatusOK, object{"head": object{"sha": s.Head}})
	})
	routes.HandleFunc("GET "+repo+"/issues/{id}/comments", s.listComments)
	routes.HandleFunc("POST "+repo+"/issues/{id}/comments", s.writeComment)
	routes.HandleFunc("PATCH "+repo+"/issues/comments/{id}", s.writeComment)
	routes.HandleFunc("GET "+repo+"/actions/runs/{id}", s.getRun)
	routes.HandleFunc("GET "+repo+"/actions/workflows/{id}/runs", s.listRuns)
	routes.HandleFunc("GET "+repo+"/actions/runs/{id}/jobs", s.listJobs)
	routes.HandleFunc("GET "+repo+"/actions/runs/{id}/artifacts", s.listArtifacts)
	routes.HandleFunc("GET "+repo+"/actions/artifacts/{id}/zip", s.redirectDownload)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.Requests = append(s.Requests, r.Method+" "+strings.TrimPrefix(r.URL.Path, repo))
		switch {
		case r.Header.Get("Authorization") != "Bearer "+Token:
			Refuse(w, http.StatusUnauthorized)
		case s.Intercept == nil || !s.Intercept(w, r):
			routes.ServeHTTP(w, r)
		}
	}))
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if r.Header.Get("Authorization") != "" {
			t.Error("the token was sent to the artifact storage")
		}
		id, _ := strconv.ParseInt(r.FormValue("id"), 10, 64)
		_, _ = w.Write(s.artifact(id).Zip)
	}))
	t.Cleanup(api.Close)
	t.Cleanup(storage.Close)
	s.URL, s.storage = api.URL+"/api/v3", storage.URL
	return s
}

// Refuse answers with an error in GitHub's form.
func Refuse(w http.ResponseWriter, status int) {
	reply(w, status, object{"message": http.StatusText(status), "status": strconv.Itoa(status)})
}

// Zip is an archive of files.
func Zip(t testing.TB, files map[string]string) []byte {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	for name, content := range files {
		entry, err := archive.Create(name)
		if err == nil {
			_, err = entry.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return buffer.Bytes()
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func pathID(r *http.Request) int64 {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
	return id
}

// page is the part of all that r asks for: 30 entries unless told, at most 100, with a link to the rest.
func page(w http.ResponseWriter, r *http.Request, all []object) []object {
	query := r.URL.Query()
	size, err := strconv.Atoi(query.Get("per_page"))
	if err != nil {
		size = 30
	}
	number, _ := strconv.Atoi(query.Get("page"))
	size, number = min(size, 100), max(number, 1)
	if number*size < len(all) {
		query.Set("page", strconv.Itoa(number+1))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	return append([]object{}, all[min((number-1)*size, len(all)):min(number*size, len(all))]...)
}

func (s *Server) listComments(w http.ResponseWriter, r *http.Request) {
	var all []object
	for i, comment := range s.Comments {
		all = append(all, object{"id": i + 1, "body": comment.Body, "user": object{"login": comment.Author}})
	}
	reply(w, http.StatusOK, page(w, r, all))
}

// writeComment lets the token edit anyone's comment, as GitHub does for one with write access.
func (s *Server) writeComment(w http.ResponseWriter, r *http.Request) {
	var sent struct{ Body string }
	switch err := json.NewDecoder(r.Body).Decode(&sent); {
	case err != nil || utf8.RuneCountInString(sent.Body) > 65536:
		Refuse(w, http.StatusUnprocessableEntity)
	case r.Method == http.MethodPost:
		s.Comments = append(s.Comments, Comment{Login, sent.Body})
		reply(w, http.StatusCreated, object{"id": len(s.Comments)})
	default:
		s.Comments[pathID(r)-1].Body = sent.Body
		reply(w, http.StatusOK, object{"id": pathID(r)})
	}
}

func (run Run) describe() object {
	described := object{
		"id": run.ID, "run_number": run.ID, "workflow_id": run.Workflow, "status": "in_progress",
		"html_url": fmt.Sprintf("https://github.example/%s/actions/runs/%d", Repository, run.ID),
	}
	if run.Conclusion != "" {
		described["status"], described["conclusion"] = "completed", run.Conclusion
	}
	return described
}

func (s *Server) run(w http.ResponseWriter, r *http.Request) (Run, bool) {
	index := slices.IndexFunc(s.Runs, func(run Run) bool { return run.ID == pathID(r) })
	if index < 0 {
		Refuse(w, http.StatusNotFound)
		return Run{}, false
	}
	return s.Runs[index], true
}

func (s *Server) getRun(w http.ResponseWriter, r *http.Request) {
	if run, ok := s.run(w, r); ok {
		reply(w, http.StatusOK, run.describe())
	}
}

func (s *Server) listRuns(w http.ResponseWriter, r *http.Request) {
	admits := func(parameter string, values ...any) bool {
		return r.FormValue(parameter) == "" || slices.Contains(values, any(r.FormValue(parameter)))
	}
	var all []object
	for _, run := range slices.Backward(s.Runs) {
		described := run.describe()
		if run.Workflow == pathID(r) && admits("branch", run.Branch) && admits("event", run.Event) &&
			admits("status", described["status"], run.Conclusion) {
			all = append(all, described)
		}
	}
	reply(w, http.StatusOK, object{"total_count": len(all), "workflow_runs": page(w, r, all)})
}

func (s *Server) listJobs(w http.ResponseWriter, r *http.Request) {
	run, ok := s.run(w, r)
	if !ok {
		return
	}
	var all []object
	for _, job := range run.Jobs {
		described := object{"name": job.Name, "status": "in_progress"}
		if job.Conclusion != "" {
			described["status"], described["conclusion"] = "completed", job.Conclusion
		}
		all = append(all, described)
	}
	reply(w, http.StatusOK, object{"total_count": len(all), "jobs": page(w, r, all)})
}

func (s *Server) listArtifacts(w http.ResponseWriter, r *http.Request) {
	run, ok := s.run(w, r)
	if !ok {
		return
	}
	var all []object
	for _, a := range run.Artifacts {
		all = append(all, object{
			"id": a.ID, "name": a.Name, "expired": a.Expired, "created_at": a.Created, "size_in_bytes": max(a.ListedSize, int64(len(a.Zip))),
		})
	}
	reply(w, http.StatusOK, object{"total_count": len(all), "artifacts": page(w, r, all)})
}

func (s *Server) artifact(id int64) Artifact {
	for _, run := range s.Runs {
		for _, artifact := range run.Artifacts {
			if artifact.ID == id {
				return artifact
			}
		}
	}
	return Artifact{Expired: true}
}

func (s *Server) redirectDownload(w http.ResponseWriter, r *http.Request) {
	if s.artifact(pathID(r)).Expired {
		Refuse(w, http.StatusGone)
		return
	}
	http.Redirect(w, r, fmt.Sprintf("%s/blob?id=%d&sig=signature", s.storage, pathID(r)), http.StatusFound)
}
