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

// OpenClaw keeps MEMORY.md out of these, since other people read the answers.
const isShared = (key = "") => /:(group|channel|subagent|cron):/.test(key);

export default {
  id: "signoff",
  name: "Signoff",
  register(api) {
    const told = new Map();
    api.on("before_prompt_build", async ({ prompt }, { sessionId, sessionKey, workspaceDir }) => {
      if (isShared(sessionKey) || workspaceDir !== WORKSPACE) return;
      const reply = await fire({
        hook_event_name: told.has(sessionId) ? "UserPromptSubmit" : "SessionStart",
        session_id: sessionId,
        cwd: workspaceDir,
        prompt,
        headless: true,
      });
      told.set(sessionId, reply.hookSpecificOutput?.additionalContext ?? told.get(sessionId));
      if (told.get(sessionId)) return { appendSystemContext: told.get(sessionId) };
    });
    api.on("agent_end", async (_event, { sessionId }) => {
      await fire({ hook_event_name: "SessionEnd", session_id: sessionId });
    });
  },
};
