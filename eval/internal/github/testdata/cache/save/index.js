const { paths, loaded } = require("../library.js");
loaded.then((cache) => cache.saveCache(paths, process.env.INPUT_KEY));
