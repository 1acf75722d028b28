package cli

import (
	"context"
	"fmt"

	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/agent/transcript/inspect"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/llm/price"
)

type inspectCommand struct {
	Files  []string `arg:"" name:"file" help:"Transcripts, in any format that the gate reads."`
	JSON   bool     `help:"Print JSON."`
	Full   bool     `help:"Show every call, with its arguments and result in full."`
	Task   string   `placeholder:"KEY" help:"The key, or dotted path, that names a run's task."`
	Format string   `placeholder:"NAME" help:"Read the files in this format, such as openai-chat or otel."`
	Prices []string `placeholder:"FILE" help:"Your own prices, or a genai-prices or LiteLLM file."`
}

func (inspectCommand) Help() string {
	return `Shows the runs as the gate sees them: calls, results, tokens, cost, and whatever
was not understood. Keys and tokens are masked.

Examples:

    evalgate inspect runs/lookup.json
    evalgate inspect runs/*.jsonl --task metadata.case --json
    evalgate inspect trace.json --full --prices prices.yaml`
}

func (cmd inspectCommand) Run(ctx context.Context, c *console.Console) error {
	format, err := transcript.ParseFormat(cmd.Format)
	if err != nil {
		return fmt.Errorf("`--format`: %w", err)
	}
	prices, err := price.Load(cmd.Prices...)
	if err != nil {
		return err
	}
	view := inspect.View{Prices: prices, JSON: cmd.JSON, Full: cmd.Full}
	return view.Write(ctx, c.Out, transcript.ReadAll(cmd.Files, transcript.Options{TaskKey: cmd.Task, Format: format, Expectations: true}))
}
