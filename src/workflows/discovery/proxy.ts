/** The proxy that `HTTPS_PROXY` names, unless `NO_PROXY` lists the host or a domain above it. */
export function proxyFor({ hostname, port }: URL): string | undefined {
  const { https_proxy, HTTPS_PROXY, no_proxy, NO_PROXY } = process.env;
  const proxy = https_proxy || HTTPS_PROXY;
  const names = [`.${hostname}`, `.${hostname}:${port || 443}`];
  const isExcepted = (no_proxy || NO_PROXY || "")
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => entry === "*" || names.some((name) => name.endsWith(`.${entry.replace(/^\*?\./, "")}`)));
  if (!proxy || isExcepted) return undefined;
  const address = proxy.includes("://") ? proxy : `http://${proxy}`;
  if (!/^https?:/i.test(address) || !URL.canParse(address)) throw new Error("HTTPS_PROXY is not an http or https URL");
  return address;
}
