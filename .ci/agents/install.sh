# Sourced from the repository's root. Installs the SDKs that docs/recipes/agents use, builds evalgate
# and the scripted model, and leaves the shell in a scratch folder that holds the recipes.
root=$PWD
tools=${CI_TOOLS:-$PWD/.ci/tools}/agents
[ -x "$tools/bin/uv" ] || micromamba create -y -q -p "$tools" -c conda-forge python=3.12 nodejs=22 uv
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PATH="$work/bin:$tools/bin:$PATH"
uv pip install -q --python "$tools/bin/python" -r .ci/agents/requirements.txt
npm install --prefix "$tools/js" --no-package-lock --no-audit --no-fund --ignore-scripts --loglevel error --save-exact \
  ai@7.1.5 @ai-sdk/openai@4.0.133 @ai-sdk/anthropic@4.0.119 zod@4.6.7
go build -o "$work/bin/" ./cmd/evalgate ./fixtures/agent/model

# Nothing may leave the machine.
export LANGSMITH_TRACING=false LANGCHAIN_TRACING_V2=false OPENAI_AGENTS_DISABLE_TRACING=1 OTEL_SDK_DISABLED=true
unset OPENAI_API_KEY ANTHROPIC_API_KEY

ln -s "$tools/js/node_modules" "$work/node_modules"
mkdir "$work/repo"
cp docs/recipes/agents/*.* fixtures/agent/{prompt.txt,scenarios.yaml} "$work/repo"
cd "$work/repo" || exit
