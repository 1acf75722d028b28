package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tidwall/gjson"
)

func TestMCPMarkdownRun(t *testing.T) {
	a := newProject(t).serve()
	a.expect(a.call("execute_workflow_step", ""), "error: no workflow is loaded; call load_workflow")
	a.expect(a.call("load_workflow", `"file_path": "release.md"`), `"total_steps":2`, `"success":true`, `"step_count":2`, `"first_step":"Read the version"`)
	a.expect(a.call("execute_workflow_step", ""), "read_text_file", "VERSION: trim(result.content)", "result.content matches", "step_number: 0")
	a.expect(a.call("report_step_result", `"step_number": 1, "status": "passed"`), "error: step 1 is out of order", "report with step_number 0")
	a.expect(a.call("report_step_result", `"step_number": 0, "status": "fine"`), "error: the arguments are not valid: status")
	a.expect(a.call("report_step_result", `"step_number": 0, "status": "passed", "error_message": null, "output_variables": {"VERSION": 9007199254740993}`),
		"describes version 9007199254740993", "the step has 1 assertion, and the report has 0")
	a.expect(a.call("report_step_result", `"step_number": 1, "status": "passed"`), `"status":"completed"`)
	a.expect(a.call("execute_workflow_step", ""), "error: the workflow is already complete; call reset_workflow")

	a.expect(a.call("reset_workflow", ""), `"current_step":0`, `"variables":{}`)
	a.expect(a.call("report_step_result", `"step_number": 0, "status": "passed"`), "the output VERSION")
	a.expect(a.call("execute_workflow_step", ""), "error: ", "missing the input VERSION")
	a.expect(a.call("report_step_result", `"step_number": 1, "status": "passed"`), "error: ", "missing the input VERSION")
	a.expect(a.call("execute_workflow_step", `"variables": {"VERSION": "[VERSION] {{ 1 }}"}`), "describes version [VERSION] {{ 1 }}.")

	a.expect(a.call("reset_workflow", ""))
	a.expect(a.call("report_step_result", `"step_number": 0, "status": "failed", "error_message": "no such file"`), `"status":"failed"`)
	a.expect(a.call("get_workflow_state", ""), `"name":"Read the release notes","status":"skipped"`)
	a.expect(a.call("execute_workflow_step", ""), "error: the workflow failed at step 0", "no such file", "reset_workflow")
}

func TestMCPCheckerOverrulesTheAgent(t *testing.T) {
	a := newProject(t).serve()
	a.expect(a.call("load_workflow", `"file_path": "workflows/release.md"`))
	report := func(passed, result string) string {
		a.expect(a.call("reset_workflow", ""))
		return a.call("report_step_result", `"step_number": 0, "status": "passed", "output_variables": {"VERSION": "told"},
			"assertion_results": [{"assertion": "it is a version", "passed": %s, "detail": ""}], "result": %s`, passed, result)
	}
	a.expect(report("true", `{"content": "soon"}`), `"status":"failed"`, `"overruled":true`, "soon")
	a.expect(report("true", `{"isError": true, "content": [{"type": "text", "text": "denied"}]}`), `"status":"failed"`, "the tool failed")
	a.expect(report("false", "null"), `"status":"failed"`, "was reported as not passed")
	for _, result := range []string{`{"content": "1.2.3\n"}`, `"{\"content\": \"1.2.3\"}"`, `{"content": [], "structuredContent": {"content": "1.2.3"}}`} {
		a.expect(report("false", result), `"status":"running"`, "describes version 1.2.3.")
	}
}

func TestMCPTemplateIsAWorkflow(t *testing.T) {
	p := newProject(t)
	a := p.serve()
	p.write("new.md", a.expect(a.call("get_workflow_template", `"task_description": "ship it"`), "ship it").Get("template").Str)
	out, err := p.command("workflow", "check", "new.md", "--json").Output()
	if err != nil || gjson.GetBytes(out, "problems.#").Int() != 0 || gjson.GetBytes(out, "steps.#").Int() != 2 {
		t.Errorf("%v: %s", err, out)
	}
}

func TestMCPLoadsOnlyFromItsFolders(t *testing.T) {
	p := newProject(t)
	const workflow = "### WORKFLOW STEP: Look\n```\nLook.\n```\n### TOOL: look\n"
	if err := os.Mkdir(filepath.Join(p.dir, "..", "team"), 0o755); err != nil {
		t.Fatal(err)
	}
	p.write("../outside.md", workflow)
	p.write("../team/named.md", workflow)
	p.write("broken.md", workflow+"### ASSERT:\n- result.a = 1\n")
	refused := []string{"../outside.md", filepath.Join(p.dir, "..", "outside.md"), "workflows/../../outside.md", "absent.md", ""}
	if os.Symlink("../outside.md", filepath.Join(p.dir, "link.md")) == nil && os.Symlink("..", filepath.Join(p.dir, "up")) == nil {
		refused = append(refused, "link.md", "up/outside.md")
	}
	a := p.serve("--workflows", "../team")
	for _, path := range []string{"named.md", "../team/named.md", filepath.Join(p.dir, "workflows", "release.md")} {
		a.expect(a.call("load_workflow", `"file_path": %q`, path), `"status":"running"`)
	}
	for _, path := range refused {
		a.expect(a.call("load_workflow", `"file_path": %q`, path), "error: ")
	}
	a.expect(a.call("load_workflow", `"file_path": "broken.md"`), "error: broken.md:7")
	a.expect(a.call("load_workflow", `"file_path": "health.yaml"`), "error: ", "__start_workflow")
	a.expect(a.call("get_workflow_state", ""), "Read the version")
}

func TestMCPOffersTheWorkflowFormatAsAResource(t *testing.T) {
	p := newProject(t)
	a := p.serve()
	listed, err := a.session.ListResources(t.Context(), nil)
	if err != nil || len(listed.Resources) != 1 || listed.Resources[0].URI != "workflow://docs" {
		t.Fatalf("got %+v, %v", listed, err)
	}
	docs, err := a.session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "workflow://docs"})
	if err != nil {
		t.Fatal(err)
	}
	p.write("example.md", docs.Contents[0].Text)
	a.expect(a.call("load_workflow", `"file_path": "example.md"`), `"step_count":2`)
}
