// Records what the real picomatch says of each pattern and path in picomatch.json.
// Usage: npm install picomatch@2.3.1 && node tests/data/record_picomatch.js
const fs = require("fs");
const picomatch = require("picomatch");

const file = `${__dirname}/picomatch.json`;
const { paths, patterns } = JSON.parse(fs.readFileSync(file));
for (const pattern of Object.keys(patterns)) {
  const matches = picomatch(pattern, { dot: true });
  patterns[pattern] = paths.map((path) => Number(matches(path))).join("");
}
fs.writeFileSync(file, `${JSON.stringify({ paths, patterns }, null, 1)}\n`);
