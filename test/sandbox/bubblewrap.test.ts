// These tests read bubblewrap's arguments and start nothing. The machine that they describe is a scratch folder.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { createServer } from "node:net";
import os from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { bubblewrapLauncher } from "../../src/sandbox/bubblewrap.ts";
import { scratchFolder, writeFiles } from "../support/project.ts";

const COPY = { root: "/project", folder: "/copies/a/files", underneath: [], borrowed: [], caches: "/copies/a/caches" };
const CONFINEMENT = { liveRoot: "/project", copy: COPY, scratch: "/scratch", own: "/own", linked: [], network: false };
const [EXT4, FUSE] = [0xef53, 0x65735546];
const words = (text) => text.trim().split(/\s+/);

/** Calls `work` while `root` stands in for the whole file system. */
function within(root, { env = {}, mounts = {}, account = "/home/me", foreign = [] }, work) {
  const { native } = fs.realpathSync;
  const realPath = (path) => native(join(root, path)).slice(root.length) || "/";
  for (const name of words(
    "accessSync existsSync lstatSync mkdirSync readdirSync readFileSync readlinkSync statSync writeFileSync",
  )) {
    const real = fs[name];
    vi.spyOn(fs, name).mockImplementation((path, ...rest) => {
      if (name === "accessSync" && foreign.includes(path)) throw new Error("Permission denied");
      const result = real(join(root, path), ...rest);
      return name === "lstatSync" && foreign.includes(path) ? Object.assign(result, { uid: result.uid + 1 }) : result;
    });
  }
  Object.assign(vi.spyOn(fs, "realpathSync").mockImplementation(realPath), { native: realPath });
  vi.spyOn(fs, "statfsSync").mockImplementation((path) => ({ type: mounts[path] ?? FUSE }));
  vi.spyOn(os, "homedir").mockReturnValue("/home/me");
  vi.spyOn(os, "tmpdir").mockReturnValue(env.TMPDIR ?? "/tmp");
  vi.spyOn(os, "userInfo").mockImplementation(() => {
    if (!account) throw new Error("This user has no account");
    return { homedir: account };
  });
  const original = process.env;
  process.env = env;
  syncBuiltinESMExports();
  try {
    return work();
  } finally {
    process.env = original;
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  }
}

/** A name that ends in a slash is a folder. */
function machine(names = [], root = scratchFolder()) {
  for (const name of ["/own/", "/home/me/", ...names]) {
    if (name.endsWith("/")) fs.mkdirSync(join(root, name), { recursive: true });
    else writeFiles(root, { [name]: "secret" });
  }
  return root;
}

function launch(root, { overlays = true, sockets = [] as string[], confinement = {}, ...host } = {}) {
  const points = ["/", ...Object.keys(host.mounts ?? {})];
  writeFiles(root, {
    "proc/self/mountinfo": points
      .map((path) => `1 0 0:1 ${host.roots?.[path] ?? "/"} ${path.replaceAll(" ", "\\040")} rw\n`)
      .join(""),
    "proc/net/unix": sockets.map((path) => `0: 2 0 10000 0001 01 77 ${path}\n`).join(""),
  });
  const launcher = within(root, host, () => bubblewrapLauncher({ ...CONFINEMENT, ...confinement }, { overlays }));
  return { ...launcher, line: launcher.prefix.join(" ") };
}

const lineFor = (names, options = {}) => launch(machine(names), options).line;
const overlay = (path) => `--overlay-src ${path} --tmp-overlay ${path} `;
const shown = (path) => `--ro-bind-try ${path} ${path} `;

async function machineWithSocket(path) {
  const root = machine([`${dirname(path)}/`]);
  const server = createServer();
  await new Promise((resolve) => server.listen(join(root, path), resolve));
  onTestFinished(() => void server.close());
  return root;
}

describe.skipIf(process.platform !== "linux")("bubblewrap's arguments", () => {
  it("confine a pass to a read-only machine with no network, in which only the scratch folder keeps a write", () => {
    expect(launch(machine(["/tmp/", "/var/tmp/"])).prefix).toEqual(
      words(`bwrap --unshare-user-try --unshare-pid --unshare-ipc --cap-drop ALL --die-with-parent --new-session
        --unshare-net ${shown("/")} --dev /dev --proc /proc
        --tmpfs /run --dir /run/postgresql ${shown("/run/current-system")} ${shown("/run/opengl-driver")}
        ${overlay("/home/me")} ${overlay("/tmp")} ${overlay("/var/tmp")}
        --overlay-src /copies/a/files --tmp-overlay /project --bind /scratch /scratch --chdir /project --`),
    );
  });

  it("leave the network and /run open to a plan that asks for them", () => {
    expect(lineFor([], { confinement: { network: true } })).not.toMatch(/--unshare-net|\/run/);
  });

  it("show the folders of PATH that are in /run, and no others", () => {
    const line = lineFor([], { env: { PATH: "/usr/bin:/run/tools/bin" } });
    expect(line).toContain(`${shown("/run/tools/bin")}--overlay-src`);
    expect(line).not.toContain("/usr/bin");
  });

  it("stack a copy's layers from the bottom up", () => {
    expect(lineFor([], { confinement: { copy: { ...COPY, underneath: ["/middle", "/bottom"] } } })).toContain(
      "--overlay-src /bottom --overlay-src /middle --overlay-src /copies/a/files --tmp-overlay /project",
    );
  });

  it("bind the copy over the project where there are no overlays", () => {
    const line = lineFor([], { overlays: false });
    expect(line).toContain("--bind /copies/a/files /project");
    expect(line).toContain("--bind /copies/a/caches /copies/a/caches --bind /own /own --bind /scratch /scratch");
    expect(line).not.toContain("overlay");
  });

  it("hide the copies of other projects", () => {
    expect(lineFor(["/home/me/.cache/crucible/copies/"])).toContain("--tmpfs /home/me/.cache/crucible/copies");
  });

  it("show the base copy with the folder that holds it", () => {
    const base = { ...COPY, root: "/seen/base", folder: "/copies/b/files" };
    expect(lineFor([], { confinement: { base } })).toContain("--bind /copies/b /seen");
  });

  it("lend git's objects to both copies, read-only", () => {
    const [copy, base] = ["/a", "/b"].map((link) => ({ ...COPY, borrowed: [{ folder: "/objects", link }] }));
    expect(lineFor([], { confinement: { copy, base } })).toContain("--ro-bind /objects /a --ro-bind /objects /b");
  });

  it("show the program's folder where the copy cannot hide it", () => {
    expect(launch(machine(), { confinement: { programFolder: "/project/dist" } })).toMatchObject({
      programFolder: "/copies/a/program",
      line: expect.stringContaining("--ro-bind /project/dist /copies/a/program"),
    });
  });

  it("come with caches of their own only where there are no overlays", () => {
    const root = machine();
    expect(launch(root).env).toEqual({});
    expect(launch(root, { overlays: false }).env).toMatchObject({
      GOCACHE: "/copies/a/caches/gocache",
      GRADLE_USER_HOME: "/own/gradle",
    });
  });

  it("overlay the folders that tools' variables name", () => {
    const names = words(`CARGO_HOME CARGO_TARGET_DIR CCACHE_DIR CONDA_PREFIX GOCACHE GOPATH GRADLE_USER_HOME TMPDIR
      npm_config_cache UV_CACHE_DIR VIRTUAL_ENV XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME`);
    const env = Object.fromEntries(names.map((name) => [name, `/${name}`]));
    const line = lineFor(["/tmp/", ...names.map((name) => `/${name}/`)], { env });
    expect(["tmp", ...names].filter((name) => !line.includes(overlay(`/${name}`)))).toEqual([]);
  });

  it("overlay a folder that an ignored link leads to", () => {
    expect(lineFor(["/data/"], { confinement: { linked: ["/data"] } })).toContain(overlay("/data"));
  });

  it.each([
    ["the root", "/"],
    ["a folder of the project", "/project/cache"],
    ["a file", "/file"],
    ["a folder within another overlay", "/home/me/go"],
  ])("make no overlay of %s", (_, GOPATH) => {
    const root = machine(["/project/cache/", "/file", "/home/me/go/", "/tmp/"]);
    expect(launch(root, { env: { GOPATH } }).line).toBe(launch(root).line);
  });

  it("let new files be made in the usual folders at home without overlays", () => {
    const folders = words(".cache .config .local .local/share .local/state").map((name) => `/home/me/${name}`);
    const line = lineFor(
      folders.map((folder) => `${folder}/`),
      { overlays: false },
    );
    expect(folders.filter((folder) => !line.includes(`--tmpfs ${folder} `))).toEqual([]);
  });

  it("put the entries of a rebuilt folder back, read-only and folders first", () => {
    const root = machine(["/tmp/z/", "/tmp/a", "/tmp/crucible-scratch-1/"]);
    fs.symlinkSync("z", join(root, "tmp/link"));
    for (const [name, time] of Object.entries({ z: 1, a: 2 })) fs.utimesSync(join(root, "tmp", name), time, time);
    expect(launch(root, { overlays: false }).line).toContain(
      `--tmpfs /tmp ${shown("/tmp/z")}--symlink z /tmp/link ${shown("/tmp/a")}--bind`,
    );
  });

  it.each([
    ["ext4", EXT4],
    ["XFS", 0x58465342],
    ["Btrfs", 0x9123683e],
    ["tmpfs", 0x01021994],
  ])("overlay a mount of %s in the home folder by itself", (_, type) => {
    expect(lineFor(["/home/me/my disk/"], { mounts: { "/home/me/my disk": type } })).toContain(
      `--tmpfs /home/me ${overlay("/home/me/my disk")}`,
    );
  });

  const beside = { mounts: { "/home/me/remote": FUSE }, foreign: ["/home/me/theirs"] };
  it.each([
    ["overlay a folder beside a mount", overlay("/home/me/work")],
    ["only show a mount that cannot be a layer", shown("/home/me/remote")],
    ["only show another user's folder beside a mount", shown("/home/me/theirs")],
    ["only show a file beside a mount", shown("/home/me/notes")],
  ])("%s", (_, expected) => {
    const names = words("work/ remote/ theirs/ notes").map((name) => `/home/me/${name}`);
    expect(lineFor(names, beside)).toContain(expected);
  });

  it.each([
    ["cover a socket that a read-only mount shows", "/srv/s", {}, "--ro-bind /dev/null /srv/s "],
    ["add nothing for a socket that an overlay hides", "/tmp/s", {}, ""],
    ["add nothing for a socket that a rebuilt folder lacks", "/tmp/s", { overlays: false }, ""],
    ["cover a socket below a rebuilt folder", "/tmp/d/s", { overlays: false }, "--ro-bind /dev/null /tmp/d/s "],
    ["show a hidden socket to a plan with the network", "/tmp/s", { confinement: { network: true } }, shown("/tmp/s")],
    ["leave a visible socket to a plan with the network", "/srv/s", { confinement: { network: true } }, ""],
  ])("%s", async (_, socket, options, expected) => {
    const { line } = launch(await machineWithSocket(socket), { sockets: [socket], ...options });
    expect(line).toContain(`--bind /scratch /scratch ${expected}--chdir`);
    expect(line.split("--bind /scratch")[0]).not.toContain(`${socket} `);
  });

  it.each(["/srv/d.sock", "/srv/ssh-agent"])("cover %s, a socket mounted from outside a container", async (path) => {
    const host = { mounts: { [path]: EXT4 }, roots: { [path]: "/outside/socket" } };
    const { line } = launch(await machineWithSocket(path), host);
    expect(line).toContain(`--ro-bind /dev/null ${path}`);
  });

  it("do not cover a file that has taken a socket's name", () => {
    expect(lineFor(["/srv/s"], { sockets: ["/srv/s"] })).not.toContain("/srv/s");
  });

  it("leave alone a credential that this user cannot read", () => {
    expect(lineFor(["/home/me/.npmrc"], { foreign: ["/home/me/.npmrc"] })).not.toContain(".npmrc");
  });

  it("put no file in the place of a credential that is neither file nor folder", async () => {
    expect(launch(await machineWithSocket("/home/me/.netrc")).line).not.toContain(".netrc");
  });

  it("hide the credentials that tools keep at home", () => {
    const paths = [
      ...words(`.aws .azure .cache/huggingface/token .cargo/credentials .cargo/credentials.toml .claude.json
        .claude/.credentials.json .codex/auth.json .docker/config.json .gem/credentials .gemini/.env
        .gemini/oauth_creds.json .git-credentials .gnupg .kube .local/share/keyrings .mozilla .my.cnf .netrc .npmrc .oci
        .password-store .pgpass .pypirc .ssh .terraform.d/credentials.tfrc.json .vault-token Library/Keychains`),
      ...words(`BraveSoftware chromium composer/auth.json containers/auth.json doctl gcloud gh git/credentials
        github-copilot glab-cli google-chrome op pypoetry/auth.toml rclone sops`).map((name) => `.config/${name}`),
      ...words("Firefox Google/Chrome").map((name) => `Library/Application Support/${name}`),
    ].map((path) => `/home/me/${path}`);
    const { prefix } = launch(machine(paths));
    expect(paths.filter((path) => !prefix.includes(path))).toEqual([]);
  });

  it.each([
    ["in the account's home folder, whatever HOME says", "/account/.ssh", { account: "/account" }],
    ["in HOME, whatever the account says", "/home/me/.ssh", { account: "/account" }],
    ["of a user who has no account", "/home/me/.ssh", { account: "" }],
    ["that a variable has moved", "/keys", { env: { GNUPGHOME: "/keys" } }],
  ])("empty a folder of credentials %s", (_, folder, host) => {
    expect(lineFor([`${folder}/`], host)).toContain(`--tmpfs ${folder} --chdir`);
  });

  it.each([
    [".netrc", "password secret", ""],
    [".claude.json", '{"key":"secret"}', "{}"],
    [".npmrc", "registry=https://example.invalid\n_authToken=secret", "registry=https://example.invalid\n"],
  ])("put a harmless file in the place of %s", (name, content, harmless) => {
    const root = machine();
    writeFiles(root, { [`home/me/${name}`]: content });
    expect(launch(root).line).toContain(`--ro-bind /own/credential-0 /home/me/${name}`);
    expect(fs.readFileSync(join(root, "own/credential-0"), "utf8")).toBe(harmless);
  });
});
