const LETTERS = "q7Zr2Lm9Xw4Tb8Kd3Vn6Hs5Jc1Fg0Py";
const filler = (length: number, alphabet = LETTERS) => alphabet.repeat(9).slice(0, length);
const hex = (length: number) => filler(length, "9f3a7c1e5b");
const token = (kind: string, ...parts: string[]) => ({
  kind,
  secret: parts.join(""),
  text: `saw ${parts.join("")} today`,
});
const inContext = (kind: string, template: string, secret = filler(22)) => ({
  kind,
  secret,
  text: template.replace("§", secret),
});

export const KEY_LINES = [filler(64), `${filler(30, "Ab3")}+/${filler(32, "Cd4")}`, "Zm9vYg=="];
export const keyBoundary = (edge: string, type = "RSA ") => `-----${edge} ${type}PRIV${"ATE"} KEY-----`;
export const PRIVATE_KEY = [keyBoundary("BEGIN"), ...KEY_LINES, keyBoundary("END")].join("\n");

/** Made-up secrets, assembled here so that no scanner finds one in the repository. `text` holds `secret`. */
export const PLANTED_SECRETS = [
  token("GitHub token", "gh", "p_", filler(36)),
  token("GitHub fine-grained token", "github", "_pat_", filler(60)),
  token("GitLab token", "gl", "pat-", filler(20)),
  token("Anthropic API key", "sk-", "ant-api03-", filler(80)),
  token("Anthropic OAuth token", "sk-", "ant-oat01-", filler(80)),
  token("OpenAI project key", "sk-", "proj-", filler(60)),
  token("OpenAI key", "sk", "-", filler(48)),
  token("Stripe key", "sk", "_live_", filler(24)),
  token("Stripe webhook secret", "wh", "sec_", filler(32)),
  token("Slack token", "xo", "xb-1234567890-", filler(24)),
  token("AWS key id", "AK", "IA", filler(16).toUpperCase()),
  token("Google API key", "AI", "za", filler(35)),
  token("Google access token", "ya", "29.", filler(60)),
  token("npm token", "np", "m_", filler(36)),
  token("PyPI token", "py", "pi-AgE", filler(60)),
  token("Hugging Face token", "h", "f_", filler(34)),
  token("Vault token", "hv", "s.", filler(40)),
  token("SendGrid key", "S", "G.", filler(22), ".", filler(43)),
  token("Shopify token", "shp", "at_", hex(32)),
  token("DigitalOcean token", "do", "p_v1_", hex(64)),
  token("Docker Hub token", "dckr", "_pat_", filler(27)),
  token("JSON Web Token", "ey", "J", filler(20), ".ey", "J", filler(30), ".", filler(43)),
  inContext("Slack webhook", `https://hooks.${"slack"}.com/services/§`, `T01/B02/${filler(24)}`),
  inContext("bearer header", "> Authorization: Bearer §"),
  inContext("basic header", "authorization: Basic §", btoa("demo:open sesame")),
  inContext("header in JSON", '{"Authorization": "Token §"}'),
  inContext("API key header", "x-api-key: §"),
  inContext("cookie", "Cookie: theme=dark; sid=§"),
  inContext("new cookie", "< set-cookie: sid=§; HttpOnly"),
  inContext("URL password", "postgres://app:§@db.example/main", "s3cr@t"),
  inContext("URL password with no user", "redis://:§@cache.example"),
  inContext("URL parameter", "GET /v1?access_token=§&page=2"),
  inContext("signed URL", "https://files.example/a?sv=1&sig=§"),
  inContext("shell variable", "export DB_PASSWORD=§", "swordfish"),
  inContext("shell variable with punctuation", "DB_PASSWORD=§ ./run", "p@ss&w0rd!"),
  inContext("shell variable with a dot", "DB_PASSWORD=§", "Winter.Is4Coming"),
  inContext("shell variable with brackets", "DB_PASSWORD=§", "x9(Tq;w,Lm2"),
  inContext("quoted shell variable", "PGPASSWORD='§' psql", "open sesame"),
  inContext("AWS secret key", "aws_secret_access_key = §", `${filler(20)}/${filler(19)}`),
  inContext("JSON field", '{"password": "§", "user": "demo"}', "hunter two"),
  inContext("JSON number", '{"password": §}', "83741926"),
  inContext("YAML field", "db:\n  password: §\n  port: 5432", "swordfish"),
  inContext("literal in code", 'const clientSecret = "§";'),
  inContext("typed literal in code", 'const apiKey: string = "§";'),
  inContext("XML element", "<password>§</password>"),
  inContext("connection string", "Server=db;Password=§;Pooling=true", "hunter2"),
  inContext("npm registry login", "//registry.example/:_authToken=§"),
  inContext("curl login", "curl -fsS -u demo:§ https://example.com", "swordfish"),
  inContext("MySQL login", "mysql -u root -p§ shop", "swordfish"),
  inContext("command-line option", "deploy --token §"),
  inContext("netrc entry", "machine example.com login demo password §"),
  { kind: "private key", secret: KEY_LINES[1], text: PRIVATE_KEY },
  { kind: "private key cut short", secret: KEY_LINES[0], text: `${keyBoundary("BEGIN", "OPENSSH ")}\n${KEY_LINES[0]}` },
];

const WRAPPED_KEY = btoa(PRIVATE_KEY).match(/.{1,76}/g);
const encodedKey = (kind: string, before: string, encoded: string) => inContext(kind, `${before}§`, encoded);

/** Secrets whose name stands apart from the value, and private keys that are not in their usual form. */
export const DISGUISED_SECRETS = [
  inContext("Kubernetes variable", "- name: DB_PASSWORD\n  value: §", "swordfish"),
  inContext("quoted Kubernetes variable", '- name: API_TOKEN\r\n  value: "§"'),
  inContext("Kubernetes variable in a diff", "+  - name: DB_PASSWORD\n+    value: '§'"),
  inContext("name and value in JSON", '{"name": "DB_PASSWORD", "value": "§"}'),
  inContext("CloudFormation parameter", '{\n  "ParameterKey": "DbPassword",\n  "ParameterValue": "§"\n}'),
  inContext(".NET setting", '<add key="SmtpPassword" value="§" />'),
  inContext("Spring property", '<property name="password" value="§"/>'),
  inContext("Hibernate property", '<property name="connection.password">§</property>'),
  inContext("Hadoop property", "<name>fs.s3a.secret.key</name>\n  <value>§</value>"),
  inContext("property list", "<key>APIKey</key>\n\t<string>§</string>"),
  inContext("other XML element", "<ClientSecret>§</ClientSecret>"),
  inContext("PHP constant", "define( 'DB_PASSWORD', '§' );"),
  inContext("default in code", 'os.environ.get("SECRET_KEY", "§")'),
  inContext("list of arguments", 'args: ["--password", "§"]'),
  inContext("Terraform variable", 'variable "db_password" {\n  type = string\n  default = "§"\n}'),
  inContext("Dockerfile variable", "ENV DB_PASSWORD §", "swordfish"),
  inContext("Redis setting", "requirepass §"),
  inContext("AWS setting", "aws configure set aws_secret_access_key §"),
  inContext("SQL role", "CREATE ROLE app WITH LOGIN PASSWORD '§';", "swordfish"),
  inContext("MySQL user", "CREATE USER app IDENTIFIED BY '§';", "swordfish"),
  inContext("YAML block", "password: >-\n  §\nport: 1"),
  inContext("YAML value on the next line", "password:\n  §\nport: 1"),
  inContext("table row", "| api_token | § |"),
  inContext("sentence", "The staging password is § for now", "Tr0ub4dor3xyz"),
  inContext("login in words", "user admin, password § please", "Summer2024!"),
  inContext("JSON Web Key", '{"kty":"EC","d":"§"}', `AB${filler(41)}`),
  encodedKey("key in base64", "client-key-data: ", btoa(PRIVATE_KEY)),
  ...["", " ", "  "].map((shift) =>
    encodedKey(`key in a file in base64, shifted by ${shift.length}`, "data ", btoa(`{"a":${shift}"${PRIVATE_KEY}"}`)),
  ),
  encodedKey("key with no header", "der: ", `MC4CAQAw${"BQYDK2VwBCIEI"}${filler(43)}`),
  { kind: "key in wrapped base64", secret: WRAPPED_KEY[2], text: `data: |\n  ${WRAPPED_KEY.join("\n  ")}\nnext: 1` },
  { kind: "key in a URL", secret: KEY_LINES[0], text: `GET /?k=${encodeURIComponent(PRIVATE_KEY)}` },
];
