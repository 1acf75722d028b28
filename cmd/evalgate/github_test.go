package main

import (
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/evalgate/evalgate/internal/filetest"
	"github.com/evalgate/evalgate/internal/githubapi/githubtest"
)

func TestGitHubDestinationLabelsTheIssueThatWasOpened(t *testing.T) {
	t.Parallel()
	const issue = `"number": 1, "title": "Export crashes with an exception", "body": "Steps to reproduce: click Export, and the app crashes.", "user": {"login": "ann"}`
	for name, input := range map[string]string{
		"event": `{"action": "opened", "issue": {` + issue + `, "html_url": "https://github.com/Acme/Desk/issues/1"}, "repository": {"full_name": "Acme/Desk"}}`,
		"list":  `[{` + issue + `, "url": "https://api.github.com/repos/acme/desk/issues/1"}]`,
	} {
		tracker := &githubtest.Tracker{}
		opened := tracker.Open("", "")
		server := httptest.NewServer(tracker)
		dir := t.TempDir()
		for file, content := range map[string]string{"in.json": input, "to.yaml": "actions:\n  create_ticket:\n    github: {url: '" + server.URL +
			"/api/v3', repo: acme/desk, token_env: TOKEN, labels: ['{{category}}', 'P{{priority}}']}\n"} {
			filetest.Write(t, filepath.Join(dir, file), content)
		}
		cmd := command(t, dir, "evalgate", "triage", "in.json", "--destinations", "to.yaml", "--live")
		cmd.Env = append(cmd.Env, "TOKEN="+githubtest.WriteToken)
		out, err := cmd.CombinedOutput()
		server.Close()
		if err != nil || tracker.Writes != 1 || !regexp.MustCompile(`^bug,P\d$`).MatchString(opened.LabelNames()) {
			t.Errorf("%s: %v, %d writes and the labels %q:\n%s", name, err, tracker.Writes, opened.LabelNames(), out)
		}
	}
}
