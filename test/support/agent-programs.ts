import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { bareEnvironment, REPOSITORY, writeFiles } from "./project.ts";

const PROGRAMS = {
  // The main package's own launcher is a stub until its install script has run.
  claude: `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
  codex: "@openai/codex/bin/codex.js",
  gemini: "@google/gemini-cli/bundle/gemini.js",
};

/**
 * Puts a pinned program in `home`/bin and gives an environment with that folder on PATH and nothing of this machine's.
 * The environments of several programs in one home can be merged.
 */
function install(home, name) {
  const bin = join(home, "bin");
  const temporary = join(home, "tmp");
  for (const folder of [bin, temporary]) mkdirSync(folder, { recursive: true });
  rmSync(join(bin, name), { force: true });
  symlinkSync(join(REPOSITORY, "node_modules", PROGRAMS[name]), join(bin, name));
  const bare = bareEnvironment(home);
  return { ...bare, PATH: `${bin}:${bare.PATH}`, TMPDIR: temporary };
}

/** The whole environment for the real `claude`, talking to the scripted server at `url`. */
export function claudeEnvironment(home, url) {
  return {
    ...install(home, "claude"),
    CLAUDE_CONFIG_DIR: join(home, ".claude"),
    ANTHROPIC_API_KEY: "dummy",
    ANTHROPIC_BASE_URL: url,
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
}

/** The same for `codex`. Without `retries`, a failed request is retried as often as codex likes. */
export function codexEnvironment(home, url, { retries }: { retries?: number } = {}) {
  const off = ["plugins", "remote_plugin", "apps", "daemon_auto_start", "daemon_updates"];
  const provider = { name: "scripted", base_url: `${url}/v1`, env_key: "SCRIPTED_KEY", wire_api: "responses" };
  const limits = retries === undefined ? {} : { request_max_retries: retries, stream_max_retries: retries };
  const settings = [
    ["model_provider", "scripted"],
    ["check_for_update_on_startup", false],
    ["analytics.enabled", false],
    ["feedback.enabled", false],
    ...["exporter", "metrics_exporter", "trace_exporter"].map((name) => [`otel.${name}`, "none"]),
    ...off.map((name) => [`features.${name}`, false]),
    ...Object.entries({ ...provider, ...limits }).map(([key, value]) => [`model_providers.scripted.${key}`, value]),
  ];
  writeFiles(home, {
    ".codex/config.toml": settings.map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join(""),
  });
  return { ...install(home, "codex"), CODEX_HOME: join(home, ".codex"), SCRIPTED_KEY: "dummy" };
}

/** The same for `gemini`. GEMINI_MODEL spares the scripted server the request that would choose a model. */
export function geminiEnvironment(home, url, { general = {}, ...more }: Record<string, object> = {}) {
  const settings = {
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, ...general },
    ...more,
  };
  writeFiles(home, { ".gemini/settings.json": JSON.stringify(settings) });
  return {
    ...install(home, "gemini"),
    GEMINI_API_KEY: "dummy",
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_MODEL: "flash",
    GEMINI_CLI_NO_RELAUNCH: "true",
    METADATA_SERVER_DETECTION: "none",
  };
}
