// act gives each job another temporary folder, and a runner always the same, so paths are made relative to it.
const { RUNNER_TEMP, INPUT_PATH, CACHE_LIBRARY } = process.env;
process.env.GITHUB_WORKSPACE = RUNNER_TEMP;
process.chdir(RUNNER_TEMP);
exports.paths = [require("path").relative(RUNNER_TEMP, INPUT_PATH)];
exports.loaded = import(CACHE_LIBRARY);
