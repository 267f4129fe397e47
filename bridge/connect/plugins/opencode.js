// Added by `signoff connect`, and removed by `signoff disconnect`.
import { execFile } from "node:child_process";

const [program, ...args] = HOOK_COMMAND;

const fire = (event) =>
  new Promise((resolve) => {
    const child = execFile(program, args, { timeout: 60000 }, (error, output) =>
      resolve(error || !output ? {} : JSON.parse(output)),
    );
    child.stdin.on("error", () => {}).end(JSON.stringify(event));
  });

export const Signoff = async ({ client, directory }) => {
  const told = new Map();
  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      const reply = await fire({
        hook_event_name: told.has(sessionID) ? "UserPromptSubmit" : "SessionStart",
        session_id: sessionID,
        cwd: directory,
        prompt: parts.map((part) => part.text ?? "").join("\n"),
        headless: process.argv.includes("run"),
      });
      told.set(sessionID, reply.hookSpecificOutput?.additionalContext ?? told.get(sessionID));
      if (reply.systemMessage) {
        client.tui.showToast({ body: { message: reply.systemMessage, variant: "info" } });
      }
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (told.get(sessionID)) system.push(told.get(sessionID));
    },
    event: async ({ event }) => {
      if (event.type === "session.idle") {
        await fire({ hook_event_name: "SessionEnd", session_id: event.properties.sessionID });
      }
    },
  };
};
