// Has OpenCode call `syncd guard`, as other clients do through their hooks.
import { execFile } from "node:child_process"

const SYNCD = ["syncd"];
const TIMEOUT_MS = 30_000
const GUARDED_TOOL = /^(bash|edit|multiedit|write|apply_patch|syncd_.*)$/

// As OpenCode does in the server's command, which SYNCD is taken from.
const fillVariables = (word) => word.replace(/\{env:(\w+)\}/g, (_, name) => process.env[name] ?? "")

export const SyncdGuard = async ({ client, directory }) => {
  const parents = new Map() // The session that began each subagent's.
  const lastPrompts = new Map()
  const compacted = new Set()
  const interrupted = new Set()

  const findRoot = (session) => (parents.has(session) ? findRoot(parents.get(session)) : session)

  // Resolves to the guard's words. If it is silent, missing or broken, there are none.
  const ask = (event, session, fields = {}) =>
    new Promise((resolve) => {
      const options = { cwd: directory, timeout: TIMEOUT_MS }
      const [program, ...words] = [...SYNCD.map(fillVariables), "guard", "opencode", event]
      const child = execFile(program, words, options, (_error, stdout) => resolve(stdout))
      child.stdin.on("error", () => {})
      child.stdin.end(JSON.stringify({ session_id: findRoot(session), cwd: directory, ...fields }))
    })
      .then((stdout) => JSON.parse(stdout).text)
      .catch(() => undefined)

  const askForContext = (session) => {
    if (compacted.delete(session)) return ask("session.compacted", session)
    if (!lastPrompts.has(session)) return ask("session.created", session)
  }

  const sendBack = async (session) => {
    if (parents.has(session) || interrupted.has(session) || !lastPrompts.has(session)) return
    const text = await ask("session.idle", session)
    if (!text) return
    const { agent, model } = lastPrompts.get(session)
    const body = { agent, model, parts: [{ type: "text", text }] }
    await client.session.promptAsync({ path: { id: session }, body }).catch(() => {})
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (parents.has(sessionID)) return
      const text = await askForContext(sessionID)
      lastPrompts.set(sessionID, message)
      interrupted.delete(sessionID)
      await ask("chat.message", sessionID, { prompt: parts.map((part) => part.text).join("\n") })
      if (text && parts.length) {
        const id = `${parts.at(-1).id}s` // Parts are kept in the order of their ids.
        parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
      }
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!GUARDED_TOOL.test(tool)) return
      const call = { tool_name: tool, tool_input: args }
      const denial = await ask("tool.execute.before", sessionID, call)
      if (denial) throw new Error(denial)
    },

    // A command's records then name the conversation, and not the process that has many.
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = findRoot(sessionID)
    },

    "tool.execute.after": async ({ sessionID }, result) => {
      if (!result || !compacted.has(sessionID)) return
      const text = await askForContext(sessionID)
      if (!text) return
      if (Array.isArray(result.content)) result.content.push({ type: "text", text })
      else result.output += `\n\n${text}`
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.created" && properties.info.parentID) {
        parents.set(properties.info.id, properties.info.parentID)
      }
      if (type === "session.compacted") compacted.add(properties.sessionID)
      if (type === "session.error") interrupted.add(properties.sessionID)
      if (type === "session.idle") await sendBack(properties.sessionID)
    },
  }
}
