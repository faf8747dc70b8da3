// A client of `jlci serve`. It runs the tests under a folder, and prints each verdict.
// Usage: node client.mjs FOLDER [PART OF A NAME]
import { spawn } from 'node:child_process'
import { resolve } from 'node:path'
import { pathToFileURL } from 'node:url'

const [folder = '.', wanted = ''] = process.argv.slice(2)
const server = spawn(process.env.JLCI ?? 'jlci', ['serve'], { stdio: ['pipe', 'pipe', 'inherit'] })
const pending = new Map()
let lastId = 0

function fail({ message }) {
  console.error(message)
  process.exit(2)
}
server.on('error', fail)

function send(message) {
  const body = Buffer.from(JSON.stringify({ jsonrpc: '2.0', ...message }))
  server.stdin.write(`Content-Length: ${body.length}\r\n\r\n`)
  server.stdin.write(body)
}

function request(method, params) {
  send({ id: ++lastId, method, params })
  return new Promise((answer) => pending.set(lastId, answer))
}

let unread = Buffer.alloc(0)
server.stdout.on('data', (chunk) => {
  unread = Buffer.concat([unread, chunk])
  for (let header; (header = /^Content-Length: (\d+)\r\n\r\n/.exec(unread.toString('ascii', 0, 64))); ) {
    const end = header[0].length + Number(header[1])
    if (unread.length < end) return
    const { id, method, params, result, error } = JSON.parse(unread.toString('utf8', header[0].length, end))
    unread = unread.subarray(end)
    if (method) onNotification(method, params)
    else if (error) fail(error)
    else pending.get(id)(result)
  }
})

const verdicts = { testItemPassed: 'passed', testItemFailed: 'failed', testItemErrored: 'errored', testItemSkipped: 'skipped' }

function onNotification(method, { testItemId, messages = [] }) {
  if (!verdicts[method]) return
  console.log(verdicts[method], testItemId)
  messages.forEach(showProblem)
}

function showProblem({ uri = '', line = '', message }) {
  console.log(`  ${uri}:${line}: ${message.replaceAll('\n', '\n  ')}`)
  process.exitCode = 1
}

const { testItems, testSetups, testEnvironments, definitionErrors } = await request('discover', { rootUri: pathToFileURL(resolve(folder)).href })
definitionErrors.forEach(showProblem)
const workUnits = testItems.filter((item) => item.label.includes(wanted)).map((item) => ({
  testitemId: item.id,
  testEnvId: testEnvironments.find((env) => env.packageUri === item.packageUri).id,
  logLevel: 'Info',
}))
if (workUnits.length === 0) showProblem({ uri: folder, message: 'there is no such test' })
await request('createTestRun', { testRunId: '1', testEnvironments, testItems, testSetups, workUnits, maxProcessCount: 2 })
send({ method: 'shutdown' })
