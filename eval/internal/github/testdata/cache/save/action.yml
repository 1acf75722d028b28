name: cache/save
description: A stand-in that calls GitHub's own cache library, which talks to act's cache server.
inputs: {path: {}, key: {}, restore-keys: {}}
runs: {using: node20, main: index.js}
