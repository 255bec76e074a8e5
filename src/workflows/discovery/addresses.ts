import { BlockList, isIP } from "node:net";

/** IANA's special-purpose ranges, and Azure's host endpoint, which looks public. */
const RESERVED = `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
  192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
  2001::/23 2001:db8::/32 2002::/16 3fff::/20`;
/** Every other IPv6 address is local, or wraps an IPv4 address that could be. */
const GLOBAL_IPV6 = "2000::/3";

export function isPublicAddress(address: string): boolean {
  if (isIP(address) === 0 || isInRanges(address, RESERVED)) return false;
  return isIP(address) === 4 || isInRanges(address, GLOBAL_IPV6);
}

function isInRanges(address: string, ranges: string): boolean {
  const family = (text: string): "ipv4" | "ipv6" => (isIP(text) === 4 ? "ipv4" : "ipv6");
  const list = new BlockList();
  for (const range of ranges.split(/\s+/)) {
    const [network = "", bits] = range.split("/");
    list.addSubnet(network, Number(bits), family(network));
  }
  return list.check(address, family(address));
}
