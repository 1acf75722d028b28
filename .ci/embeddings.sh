#!/usr/bin/env bash
# Trains on English tickets with a multilingual model behind llama.cpp, and gates on tickets in six other languages.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD

tools=${CI_TOOLS:-$PWD/.ci/tools}/embeddings
[ -x "$tools/bin/llama-server" ] || micromamba create -y -q -p "$tools" -c conda-forge 'llama.cpp=9222=cpu*' python=3.12 pip
if [ ! -f "$tools/multilingual.gguf" ]; then
  "$tools/bin/python" -m pip install -q gguf==0.19.0 huggingface_hub==1.33.0 safetensors==0.8.0
  "$tools/bin/python" .ci/embeddings/to_gguf.py "$tools/partial.gguf"
  mv "$tools/partial.gguf" "$tools/multilingual.gguf"
fi

work=$(mktemp -d)
go build -o "$work/evalgate" ./cmd/evalgate
cd "$work"
port=$("$tools/bin/python" -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
"$tools/bin/llama-server" -m "$tools/multilingual.gguf" --embeddings --offline --host 127.0.0.1 --port "$port" -t 1 >llama.log 2>&1 &
server=$!
trap 'kill $server 2>/dev/null || true; rm -rf "$work"' EXIT
curl -fs --retry 60 --retry-delay 1 --retry-all-errors "http://127.0.0.1:$port/health" >/dev/null
export OPENAI_BASE_URL=http://127.0.0.1:$port/v1
unset OPENAI_API_KEY

./evalgate train "$root/fixtures/triage/*.yaml" --embeddings multilingual --out vectors.model
./evalgate train "$root/fixtures/triage/*.yaml" --out words.model >/dev/null
cp "$root/fixtures/languages.csv" .
cat >evalgate.yaml <<'YAML'
version: 1
suites:
  - {name: vectors, cases: languages.csv, subject: {builtin: {model: vectors.model}}, gate: {min: {accuracy: 0.8}}}
  - {name: words, cases: languages.csv, subject: {builtin: {model: words.model}}}
YAML
./evalgate run

# expect TEXT TICKET triages the ticket, and looks for TEXT in the decision.
expect() {
  ./evalgate triage --model vectors.model --json --text "$2" | grep -F "$1" >/dev/null || { echo "the decision lacks $1" >&2 && exit 1; }
}
expect '"nearest":[{"id":"billing-' 'Mi avete addebitato due volte la stessa fattura'
expect '"nearest":' "$(seq -s '; ' 2000)" # far over the model's 512 tokens, which llama.cpp refuses

kill $server
wait $server || true
./evalgate run
expect 'the embeddings server failed' 'I was charged twice'
