#!/usr/bin/env python3
"""Installs rankprof's hooks and resources in PBS, checks them, or removes them.

Run it as root on the PBS server. Each action can be repeated, and harms no queued or running job.
"""
import argparse
import ast
import os
import re
import sys
import tempfile
from typing import Any, Callable, Dict, List, NamedTuple, Optional

# `make install` fills these in.
BINDIR = "@bindir@"
HOOKDIR = "@hookdir@"
SYSCONFDIR = "@sysconfdir@"

sys.dont_write_bytecode = True
sys.path.insert(0, HOOKDIR)
import reach  # noqa: E402
from client import Failure, ask, mom_home, pbs_setting  # noqa: E402


class Hook(NamedTuple):
    files: List[str]
    attributes: Dict[str, str]


SERVER_HOOK, MOM_HOOK = "rankprof_server", "rankprof_mom"
HOOKS = {
    # Last, to see the request as the site's hooks leave it.
    SERVER_HOOK: Hook(["shared", "server"], {"event": "queuejob,modifyjob", "order": "1000", "alarm": "30"}),
    # First, before the site's hooks clear the job's files away. It bounds its own waits.
    MOM_HOOK: Hook(["shared", "mom_job", "site_epilogue", "mom"],
                   {"event": "execjob_begin,execjob_epilogue,execjob_end", "order": "1", "alarm": "7200"}),
}
# The items that can follow a comma in -l profile=..., where qsub takes them for resources.
ITEMS = ["rank", "node", "rate", "shared", "quiet", "out"]
FIGURES = {"efficiency": "float", "wasted_core_hours": "float", "mpi_share": "float", "load_balance": "float",
           "program": "string", "hotspot": "string"}
RESOURCES = {
    "profile": "type=string,flag=m",
    "rankprof_unreserved": "type=string",
    **{"rankprof_" + name: f"type={kind},flag=r" for name, kind in FIGURES.items()},
}
Change = Callable[[str], Any]
SETTINGS_LINE = re.compile(r"^SETTINGS: Dict\[str, Any\] = (.*)$", re.MULTILINE)


def qmgr(command: str) -> str:
    try:
        return ask("qmgr", "-c", command)
    except Failure as failure:
        raise Failure(f"qmgr -c '{command}' failed: {failure}")


def listed(kind: str) -> Dict[str, Dict[str, str]]:
    """The attributes of each hook or resource, by its name. qmgr folds long values with a tab."""
    listing = qmgr("list " + kind).replace("\n\t", "")
    blocks = re.findall(r"^(?:Hook|Resource) (\S+)\n((?: +.*\n?)*)", listing, re.MULTILINE)
    return {name: dict(re.findall(r"(\w+) = (.*)", block)) for name, block in blocks}


def hook_source(name: str, settings: Dict[str, Any]) -> str:
    parts = []
    for module in HOOKS[name].files:
        with open(os.path.join(HOOKDIR, module + ".py"), encoding="ascii") as file:
            parts.append(file.read())
    joined = re.sub(rf"^from ({'|'.join(HOOKS[name].files)}) import .*\n", "", "\n\n".join(parts),
                    flags=re.MULTILINE)
    return SETTINGS_LINE.sub(lambda _: "SETTINGS: Dict[str, Any] = " + ascii(settings), joined)


def exported(name: str) -> str:
    try:
        return qmgr(f"export hook {name} application/x-python default")
    except Failure:
        return ""  # it was made, but never given its text


def settings_in(source: str) -> Dict[str, Any]:
    found = SETTINGS_LINE.search(source)
    return dict(ast.literal_eval(found.group(1))) if found else {}


def make_settings(config: Optional[str], before: Dict[str, Any]) -> Dict[str, Any]:
    resources, hooks = listed("resource"), listed("hook")
    others = [hook for name, hook in hooks.items() if name not in HOOKS and hook.get("enabled") == "true"]
    config = config or before.get("config") or os.path.join(SYSCONFDIR, "rankprof.conf")
    return {
        "rankprof": os.path.join(BINDIR, "rankprof"),
        "agent": os.path.join(HOOKDIR, "pbs-rsh"),
        "config": os.path.abspath(config),
        # A name that the site uses for a resource of its own stays the site's.
        "items": [name for name in ITEMS if name not in resources or name in before.get("items", [])],
        "in_chunk": sorted(name for name, resource in resources.items() if "h" in resource.get("flag", "")),
        "figures": FIGURES,
        # With another epilogue hook the script is off already, or that hook runs it.
        "site_epilogue": not any("execjob_epilogue" in hook.get("event", "") for hook in others),
    }


def put_hook(name: str, settings: Dict[str, Any], exists: bool, change: Change) -> None:
    if not exists:
        change(f"create hook {name} enabled=false")
    with tempfile.NamedTemporaryFile("w", suffix=".py") as file:
        file.write(hook_source(name, settings))
        file.flush()
        change(f"import hook {name} application/x-python default {file.name}")


def install(config: Optional[str], dry_run: bool) -> None:
    change: Change = qmgr
    if dry_run:
        change = print
    hooks, resources = listed("hook"), listed("resource")
    before = settings_in(exported(SERVER_HOOK)) if SERVER_HOOK in hooks else {}
    if "profile" in resources and resources["profile"] != {"type": "string", "flag": "m"}:
        raise Failure("this site has a resource named profile already, of another kind; rename or delete it")
    settings = make_settings(config, before)
    # The server's hook notes which resources are ours, so it goes in before they do, and is enabled last.
    for name in HOOKS:
        put_hook(name, settings, name in hooks, change)
    for name, kind in {**RESOURCES, **{item: "type=string" for item in settings["items"]}}.items():
        if name not in resources:
            change(f"create resource {name} {kind}")
    for name in (MOM_HOOK, SERVER_HOOK):
        attributes = ",".join(f'{key}="{value}"' for key, value in HOOKS[name].attributes.items())
        change(f"set hook {name} {attributes},user=pbsadmin,enabled=true")
    if not dry_run:
        print(f"The hooks are installed, with the policy {settings['config']}.")
    for name in sorted(set(ITEMS) - set(settings["items"])):
        print(f"The site has a resource named {name}, so in a profile that item must follow ':' and not ','.")
    if not settings["site_epilogue"]:
        print("Another epilogue hook keeps mom_priv/epilogue from running, and these hooks leave it so.")


def uninstall() -> None:
    hooks, resources = listed("hook"), listed("resource")
    before = settings_in(exported(SERVER_HOOK)) if SERVER_HOOK in hooks else {}
    if SERVER_HOOK in hooks:
        qmgr(f"set hook {SERVER_HOOK} enabled=false")
    if MOM_HOOK in hooks:
        qmgr(f"delete hook {MOM_HOOK}")
    busy = []
    for name in [*RESOURCES, *before["items"]] if before else []:
        try:
            if name in resources:
                qmgr("delete resource " + name)
        except Failure as failure:
            if "busy" not in str(failure):
                raise
            busy.append(name)
    if busy:
        print(f"No job is profiled any more. Jobs, or their history, still hold {', '.join(busy)}; "
              f"run this again when they are gone, to remove those and the disabled hook {SERVER_HOOK}.")
        return
    if SERVER_HOOK in hooks:
        qmgr(f"delete hook {SERVER_HOOK}")
    print("The hooks and their resources are removed.")


def check_server() -> str:
    hooks = listed("hook")
    before = settings_in(exported(SERVER_HOOK)) if SERVER_HOOK in hooks else {}
    settings = make_settings(None, before)
    for name, hook in HOOKS.items():
        if hooks.get(name, {}).get("enabled") != "true":
            raise Failure(f"the hook {name} is missing or disabled")
        if set(hooks[name]["event"].split(",")) != set(hook.attributes["event"].split(",")):
            raise Failure(f"the hook {name} has the wrong events")
        if exported(name).strip() != hook_source(name, settings).strip():
            raise Failure(f"the hook {name} is of another release, or the site's hooks or resources changed")
    missing = {*RESOURCES, *settings["items"]} - set(listed("resource"))
    if missing:
        raise Failure(f"the resources {', '.join(sorted(missing))} are missing")
    return f"the hooks are enabled and current\npolicy: {settings['config']}"


def check_mom() -> str:
    home = mom_home()
    try:
        with open(os.path.join(home, "mom_priv", "hooks", MOM_HOOK + ".PY"), encoding="ascii") as file:
            source = file.read()
    except FileNotFoundError:
        raise Failure(f"this mom does not have the hook {MOM_HOOK}")
    settings = settings_in(source)
    current = source.strip() == hook_source(MOM_HOOK, settings).strip()
    if not current or not os.access(settings["rankprof"], os.X_OK):
        raise Failure(f"this mom's hook {MOM_HOOK} is of another release or installation")
    return f"the mom has the current hook\npolicy: {settings['config']}\nmom: {home}"


def check() -> None:
    if os.geteuid() == 0 and pbs_setting("PBS_START_SERVER") == "1":
        print(check_server())
    elif os.geteuid() == 0 and pbs_setting("PBS_START_MOM") == "1":
        print(check_mom())
    elif "profile" in listed("resource"):
        print("the server knows the resource profile; only root on the server or a mom can see the hooks")
    else:
        raise Failure("the server does not know the resource profile")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="rankprof-pbs", description=__doc__)
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    actions.required = True
    installing = actions.add_parser("install", help="also after an upgrade")
    installing.add_argument("--config", metavar="FILE", help="the policy's path on every host; "
                            f"default: as before, or {SYSCONFDIR}/rankprof.conf")
    installing.add_argument("--dry-run", action="store_true", help="only print the commands for qmgr")
    actions.add_parser("check", help="say whether the hooks are current")
    actions.add_parser("uninstall", help="remove the hooks, and the resources that no job holds")
    # The rest serve rankprof's doctor, report, reduce, pause and resume.
    actions.add_parser("nodes")
    actions.add_parser("job").add_argument("job")
    for name in ("spawn", "spawn-as-owner"):
        spawning = actions.add_parser(name)
        spawning.add_argument("job")
        spawning.add_argument("command", nargs="+")
    running = actions.add_parser("run")
    running.add_argument("--wait", type=int, required=True)
    running.add_argument("--queue")
    running.add_argument("--project")
    running.add_argument("--folder", default=".")
    running.add_argument("nodes")
    running.add_argument("command", nargs="+")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    actions: Dict[str, Callable[[], None]] = {
        "install": lambda: install(options.config, options.dry_run), "check": check, "uninstall": uninstall,
        "nodes": reach.list_nodes, "job": lambda: reach.describe_job(options.job),
        "spawn": lambda: reach.run_inside_job(options.job, options.command),
        "spawn-as-owner": lambda: reach.run_as_owner(options.job, options.command),
        "run": lambda: reach.run_new_job(options)}
    try:
        actions[options.action]()
    except (Failure, OSError) as failure:
        print(f"rankprof-pbs: {failure}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
