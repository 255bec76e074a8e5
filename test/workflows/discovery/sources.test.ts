import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { isPublicAddress } from "../../../src/workflows/discovery/download.ts";
import { fetchSource } from "../../../src/workflows/discovery/sources.ts";
import { createProject, writeFiles } from "../../support/project.ts";

const PNPM_PACKAGE = ".pnpm/x@1/node_modules/x";
const METADATA = ".venv/lib/python3.12/site-packages/x-1.dist-info/METADATA";

function projectWithDocs() {
  const project = createProject({
    ".gitignore": ".env\nnode_modules\n.venv\nnotes\n",
    ".env": "private",
    "docs/api.md": "\uFEFFdocs",
    "docs/empty.md": " \n",
    "docs/logo.png": "\0\0",
    "docs/huge.md": "a".repeat(3 * 1024 * 1024),
    "notes/plans.md": "private",
    "evidence/prd/r1/task.md": "ours",
    [`node_modules/${PNPM_PACKAGE}/README.md`]: "docs",
    [`node_modules/${PNPM_PACKAGE}/.env`]: "private",
    [METADATA]: "docs",
  });
  writeFiles(project.outside, { "other.md": "private" });
  symlinkSync(PNPM_PACKAGE, join(project.root, "node_modules/x"));
  symlinkSync("../../other.md", join(project.root, "docs/out.md"));
  symlinkSync("../.env", join(project.root, "docs/env.md"));
  project.git("init", "-q", "inner");
  project.write({ "inner/.gitignore": ".secrets", "inner/.secrets": "private" });
  return project;
}

it("reads the project's documentation and that of installed packages", async () => {
  const { root } = projectWithDocs();
  for (const location of ["docs/api.md", join(root, "docs/api.md"), "node_modules/x/README.md", METADATA]) {
    expect(await fetchSource(location, { root })).toEqual({
      ok: true,
      content: "docs",
      retrievedAt: expect.stringMatching(/^\d{4}-.*Z$/),
    });
  }
  const { content } = await fetchSource("docs/huge.md", { root });
  expect(content.slice(2 * 1024 * 1024)).toBe("\n[Cut here: only the first 2 MB were kept.]\n");
});

it("refuses every other file, and says why", async () => {
  const { root } = projectWithDocs();
  const reasons = {
    "no such file": ["docs/missing.md"],
    "outside the project": ["../other.md", "docs/out.md"],
    "git ignores it": [".env", "docs/env.md", "notes/plans.md", "node_modules/x/.env", "inner/.secrets"],
    "git's own": [".git/config"],
    "Crucible's own": ["evidence/prd/r1/task.md"],
    "not a file": ["docs", ""],
    "not text": ["docs/logo.png"],
    empty: ["docs/empty.md"],
  };
  for (const [reason, locations] of Object.entries(reasons)) {
    for (const location of locations) {
      expect(await fetchSource(location, { root }), location).toEqual({
        ok: false,
        reason: expect.stringContaining(reason),
      });
    }
  }
});

it("tells public addresses from all others", () => {
  const others = `0.0.0.0 10.1.2.3 100.100.100.200 127.0.0.1 168.63.129.16 169.254.169.254 172.31.255.255 192.168.1.1 224.0.0.1
    255.255.255.255 :: ::1 ::ffff:127.0.0.1 ::ffff:a9fe:a9fe 64:ff9b::a00:1 2002:a00:1:: fd00:ec2::254 fe80::1 ff02::1 name`;
  const open = ["1.1.1.1", "172.32.0.1", "100.128.0.1", "223.255.255.255", "2606:4700::1111"];
  expect([...others.split(/\s+/), ...open].filter((address) => isPublicAddress(address))).toEqual(open);
});
