"""Which addresses are on the web, and which of those are open to anyone."""

import ipaddress
import posixpath
import re
from urllib.parse import unquote, urlsplit

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_IPV6_UNICAST = ipaddress.ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ipaddress.ip_network("192.0.0.0/24")  # older Pythons count most of it as global


def is_url(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


def origin_of(url: str) -> str:
    """Scheme, host and port; empty for a malformed address."""
    try:
        parts = urlsplit(url)
        return f"{parts.scheme}://{parts.hostname}:{parts.port or (443 if parts.scheme == 'https' else 80)}"
    except ValueError:
        return ""


def trusted_origin(url: str, named_origin: str | None) -> str:
    """The one private origin that the links in a remote document may reach: the one that the user named."""
    return origin_of(url) if named_origin is None else named_origin


def name_in(url: str) -> str:
    """The file name in a URL. Every IIIF image is called `default.jpg`, so it gets its identifier instead."""
    path = re.split(r"[?#]", url, maxsplit=1)[0]
    path = re.sub(r"/(?:[^/]+/[^/]+/!?\d+/(?:default|native|color|gray)\.\w+|info\.json)$", "", path)
    return posixpath.basename(unquote(path).rstrip("/"))


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet, and not this machine, its network or a cloud's own services."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        inner = ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        return is_public(str(inner)) if inner else ip.is_global and ip in _IPV6_UNICAST
    return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS
