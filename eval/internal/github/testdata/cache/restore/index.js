const { paths, loaded } = require("../library.js");
const { INPUT_KEY, "INPUT_RESTORE-KEYS": others = "", GITHUB_OUTPUT } = process.env;
loaded.then(async (cache) => {
  const key = await cache.restoreCache(paths, INPUT_KEY, others.split("\n").filter(Boolean));
  if (key) require("fs").appendFileSync(GITHUB_OUTPUT, `cache-matched-key=${key}\ncache-hit=${key === INPUT_KEY}\n`);
});
