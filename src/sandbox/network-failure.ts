/** How the system, the usual runtimes and the usual clients say that a name did not resolve or a server did not answer. */
const NETWORK_FAILURES = [
  /\b(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(?:NET|HOST)UNREACH|connect EPERM|getaddrinfo|fetch failed|net::ERR_)/,
  /(?:UnknownHost|Connect|Socket)Exception|(?:Connection|Connect|URL)Error|ConnectionRefused|\bdial (?:tcp|udp|unix)/,
  /connection refused|network is unreachable|name resolution|name or service not known|nodename nor servname/i,
  /(?:could ?n[o']t|cannot|can't|unable to|failed to) (?:connect|reach|resolve (?:host|proxy)|lookup address)/i,
  /is the (?:server|docker daemon) running|docker\.sock|valid Docker environment|could not (?:transfer|GET) /i,
];

/** Whether a failure's output suggests that `network: true` would mend it. */
export function lacksNetwork(output: string): boolean {
  return NETWORK_FAILURES.some((pattern) => pattern.test(output));
}
