// Starts the command in its arguments, and talks to it through vscode-jsonrpc.
// Each line of stdin is something to send, and each line of stdout something that came.
const { spawn } = require('node:child_process')
const { createInterface } = require('node:readline')
const rpc = require('vscode-jsonrpc/node')

const server = spawn(process.argv[2], process.argv.slice(3), { stdio: ['pipe', 'pipe', 'inherit'] })
const connection = rpc.createMessageConnection(server.stdout, server.stdin)
const print = (message) => console.log(JSON.stringify(message))
const sources = new Map()

connection.onNotification((method, params) => print({ method, params }))
connection.onError(([error]) => print({ method: 'connectionError', params: { output: error.message } }))
connection.listen()
server.on('close', (code) => {
  process.exitCode = code ?? 1
  process.stdin.destroy()
})

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params, cancel } = JSON.parse(line)
  if (cancel) return sources.get(cancel).cancel()
  if (!id) return connection.sendNotification(method)
  sources.set(id, new rpc.CancellationTokenSource())
  connection.sendRequest(method, params, sources.get(id).token).then(
    (result) => print({ id, result }),
    (error) => print({ id, error: { code: error.code, message: error.message } }),
  )
})
