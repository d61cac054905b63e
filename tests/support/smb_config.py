"""What the configurations of the tests' Samba file servers share."""


def smb_server_lines(folder, port):
    """The global section of a server on loopback that keeps all its files in the folder."""
    folders = ("private dir", "lock directory", "state directory", "cache directory", "pid directory")
    return [
        "[global]",
        *(f"{setting} = {folder}" for setting in folders),
        f"ncalrpc dir = {folder}/rpc",
        f"log file = {folder}/log",
        f"smb ports = {port}",
        "interfaces = 127.0.0.1",
        "bind interfaces only = yes",
        "server role = standalone server",
        "disable netbios = yes",
        "load printers = no",
        "disable spoolss = yes",
        "multicast dns register = no",
    ]
