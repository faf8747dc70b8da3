// Prints, as JSON, what tap-parser makes of each file named.
const { readFileSync } = require('node:fs')
const { Parser } = require('tap-parser')

const files = process.argv.slice(2).map(path => {
  const file = { points: [], strays: 0 }
  for (const [kind, value] of Parser.parse(readFileSync(path, 'utf8'), { strict: true })) {
    if (kind === 'assert') {
      const { output, expected, actual } = value.diag ?? {}
      file.points.push({ ok: value.ok, name: value.name, skip: value.skip || '', output, expected, actual })
    }
    if (kind === 'extra') file.strays++
    if (kind === 'complete') file.ok = value.ok
  }
  return file
})
console.log(JSON.stringify(files))
