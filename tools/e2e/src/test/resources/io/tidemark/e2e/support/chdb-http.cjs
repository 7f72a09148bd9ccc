// The part of ClickHouse's HTTP interface that we use, in front of chDB, the embedded engine.
// SQL, types, settings and errors are the engine's. Logins and sessions are ours: each session is
// a connection to the engine, and runs one statement at a time.
//
// Usage: node chdb-http.cjs HOST PORT, in a folder for the data, with chdb on NODE_PATH.
const { Session } = require('chdb');
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { buffer } = require('node:stream/consumers');

const [host, port] = process.argv.slice(2);
const USERS = new Map([
  ['default', { password: '', profile: [] }],
  ['reader', { password: 'reader', profile: [['readonly', '1']] }],
  ['analyst', {
    password: 'analyst',
    profile: [
      ['limit', '100'], ['final', '1'], ['data_type_default_nullable', '1'],
      ['async_insert', '1'], ['wait_for_async_insert', '0'],
    ],
  }],
]);
const NOT_SETTINGS = ['database', 'session_check', 'session_id', 'session_timeout', 'wait_end_of_query'];
const BINARY_ROWS = ' FORMAT RowBinary\n';

const sessions = new Map();
let files = 0;

// The engine shuts down with its last connection.
const keepAlive = new Session('data');

function failure(code, message) {
  return new Error(`Code: ${code}. DB::Exception: ${message}`);
}

function literal(text) {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}

async function query(connection, sql) {
  return (await connection.queryAsync(sql, { format: 'TabSeparated' })).bytes();
}

async function set(connection, settings) {
  if (settings.length > 0) {
    await query(connection, 'SET ' + settings.map(([name, value]) => `${name} = ${literal(value)}`).join(', '));
  }
}

function logIn(request) {
  const basic = request.headers.authorization?.slice('Basic '.length);
  const [name, password] = basic ? Buffer.from(basic, 'base64').toString().split(/:(.*)/s) : ['default', ''];
  if (USERS.get(name)?.password !== password) {
    throw failure(516, `${name}: Authentication failed`);
  }
  return name;
}

async function run(connection, body) {
  const end = body.subarray(0, 7).toString() === 'INSERT ' ? body.indexOf(BINARY_ROWS) : -1;
  if (end < 0) {
    return query(connection, body.toString());
  }
  // chDB takes a statement as text, so binary rows go through a file.
  const file = path.resolve(`rows-${files++}`);
  fs.writeFileSync(file, body.subarray(end + BINARY_ROWS.length));
  try {
    return await query(connection, `${body.subarray(0, end)} FROM INFILE ${literal(file)}${BINARY_ROWS}`);
  } finally {
    fs.rmSync(file);
  }
}

async function answer(request) {
  const body = await buffer(request);
  const parameters = new URL(request.url, `http://${host}`).searchParams;
  const user = logIn(request);
  const id = parameters.has('session_id') ? `${user}/${parameters.get('session_id')}` : null;
  const known = sessions.get(id);
  if (!known && parameters.has('session_check')) {
    throw failure(372, 'Session not found');
  } else if (known?.busy) {
    throw failure(373, 'Session is locked by a concurrent client');
  }
  const session = known ?? { connection: new Session(keepAlive.path) };
  session.busy = true;
  if (id) {
    sessions.set(id, session);
  }
  try {
    await set(session.connection, known ? [] : USERS.get(user).profile);
    await set(session.connection, [...parameters].filter(([name]) => !NOT_SETTINGS.includes(name)));
    if (parameters.has('database')) {
      await query(session.connection, `USE \`${parameters.get('database')}\``);
    }
    return await run(session.connection, body);
  } catch (error) {
    // chDB would put what the failed statement had written in front of the next answer.
    await query(session.connection, 'SELECT 1');
    throw error;
  } finally {
    session.busy = false;
    if (!id) {
      session.connection.close();
    }
  }
}

const server = http.createServer((request, response) =>
  answer(request).then(
    (bytes) => response.end(bytes),
    (error) => response.writeHead(500).end(error.message)));
server.keepAliveTimeout = 0;
server.listen(Number(port), host);
