import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Section } from "./compose.ts";

const BROWSERS = ["chromium", "chromium-browser", "google-chrome"];
const TOOLS =
  "node npm pnpm yarn bun deno python python3 uv ruby php perl go cargo java mvn gradle dotnet cc c++ make cmake git curl jq sqlite3 psql redis-server docker tmux openssl";

function isOnPath(program: string): boolean {
  return (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, program)));
}

function browserAdvice(browser: string | undefined): string {
  if (browser === undefined)
    return "No browser is on the PATH. Check a page over HTTP, unless the project brings its own.";
  const flags = `--headless --no-sandbox --disable-gpu --user-data-dir="$SCRATCH/profile" --virtual-time-budget=5000`;
  return `For what a user sees on a page, drive the browser: \`${browser} ${flags} --dump-dom "http://localhost:$PORT_APP/" 2>/dev/null\` prints the page after its \
scripts have run, and \`--screenshot="$SCRATCH/page.png" --window-size=1280,800\` in place of \`--dump-dom\` takes a picture. \
Keep that with \`artifacts: ['$SCRATCH/page.png']\`, and the judges will look at it. To click or type, use Playwright or \
Puppeteer if the project has one.`;
}

/** For roles that write commands and cannot try them. */
export function toolsSection(): Section {
  const installed = TOOLS.split(" ").filter(isOnPath).join(", ");
  return {
    title: "This machine",
    text: `It runs ${process.platform}. Of the common programs, only these are on the PATH: ${installed}. The project's own \
installed dependencies are there too.\n\n${browserAdvice(BROWSERS.find(isOnPath))}`,
  };
}
