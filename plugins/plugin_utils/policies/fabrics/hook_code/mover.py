"""Moves each waiting job that named no fabric to the first fabric that takes it and has enough free nodes."""

import pbs

from ....hooks.hook_code.failure import Failure
from ....hooks.hook_code.pbs_commands import run_pbs_as, start_a_cycle
from ....hooks.hook_code.periodic import run_tick
from ....hooks.hook_code.resource_values import value_of
from ....request.access import Owner, is_listed_as
from ....request.alteration import given_resources
from ....request.hosts import BOOLEAN_KIND, VALUES_KIND, Hosts, describe_hosts, keys_to_describe, merged, runs_of
from ....request.job import defaults_in
from ....request.names import is_reservation
from ....request.obstacles import Refused
from ....request.pbs_objects import all_of, attributes_of, owner_of, queue_name, subjobs_of
from ....request.resource_table import ResourceTable
from ....request.routing import Router
from ....request.spellings import NODES, SELECT, Request
from ....request.text import is_true
from .choice import Choice, fabric_names
from .moving import ANY_FABRIC, barred_by_marks, next_select_of, owners_account, pin, unpin

# In one run. OpenPBS 23 takes only 500 connections a minute.
MOST_COMMANDS = 100


def read_machine(kinds, vnode_list):
    """All hosts as if idle, and what is free of them now."""
    keys = [key.partition(".") for key in keys_to_describe(kinds, True)]
    vnodes, all_hosts, free_hosts = {}, {}, {}  # type: dict[str, dict], dict[str, list], dict[str, list]
    for name, vnode in sorted(vnode_list.items()):
        values = vnodes[name] = {}
        for attribute, dot, resource in keys:
            value = value_of(getattr(vnode, attribute), resource) if dot else getattr(vnode, attribute)
            if value is not None:
                values[attribute + dot + resource] = queue_name(value) if attribute == "queue" else str(value)
        values["sharing"] = "force_excl" if vnode.sharing in exclusive_sharings() else ""
        host = str(vnode.resources_available["host"] or name)
        if not vnode.state & pbs.ND_STALE:
            all_hosts.setdefault(host, []).append(name)
        if vnode.state == pbs.ND_FREE:
            free_hosts.setdefault(host, []).append(name)
    return [
        Hosts(merged(runs_of(describe_hosts(kinds, sorted(hosts.values()), vnodes, is_now))))
        for hosts, is_now in ((all_hosts, False), (free_hosts, True))
    ]


def exclusive_sharings():
    return pbs.ND_DEFAULT_EXCL, pbs.ND_FORCE_EXCL, pbs.ND_DEFAULT_EXCLHOST, pbs.ND_FORCE_EXCLHOST


class Mover(object):
    def __init__(self, all_settings, vnode_list):
        self.order = fabric_names(all_settings["fabrics"])
        kinds = dict(all_settings["fabrics"]["spellings"], fabric=VALUES_KIND)
        kinds.update((name, BOOLEAN_KIND) for name in self.order)
        self.settings = dict(all_settings["fabrics"], spellings=kinds)
        self.table, self.router = ResourceTable(all_settings.get("resources", {})), Router(attributes_of)
        self.idle, self.free = read_machine(kinds, vnode_list)
        self.commands = 0
        # The (owner, queue) that PBS has turned away in this run.
        self.refused = set()  # type: set[tuple[str, str]]

    def request_of(self, job, defaults):
        resources = given_resources(self.table, all_of(job.Resource_List), defaults)
        if next_select_of(resources):
            resources[SELECT] = next_select_of(resources)
        request = Request(self.table, resources, queue_name(job.queue))
        request.owner, request.subjobs = owner_of(job), subjobs_of(job)
        request.barred = barred_by_marks(self.order, resources)
        return request

    def consider(self, job):
        queue = queue_name(job.queue)
        request = self.request_of(job, defaults_in(self.router.attributes(queue), self.router.attributes("")))
        pinned = None if queue in self.order else unpin(self.order, request)
        if is_reservation(queue):
            # Its pin may be to a fabric of which the reservation has no node.
            if pinned:
                self.alter(None, job, request)
            return
        if not (pinned or queue in self.order) or self.router.is_routing(queue):
            return
        choice, current = Choice(self.settings, self.idle, request, self.router), pinned or queue
        names = [name for name in self.order if name in choice.allowed and (pinned or name not in request.barred)]
        is_misplaced = next_select_of(request.resources) or not choice.fits(current, queue)
        if choice.named and not is_misplaced:
            self.run(None, "qalter", "-l", ANY_FABRIC + "=False", job.id)
        elif job.job_state == pbs.JOB_STATE_QUEUED and not is_misplaced:
            for name in names:
                target = queue if pinned else name
                occupy = self.is_started(target) and choice.room_on(self.free, name, target)
                if occupy and (name == current or self.take_to(name, job, choice, pinned)):
                    occupy()
                    return
        elif is_misplaced:
            # Its own queue is first, in case an earlier run moved it and was then cut short.
            for name in sorted(names, key=lambda name: name != current):
                if choice.fits(name, queue if pinned else name) and self.take_to(name, job, choice, pinned):
                    return

    def is_started(self, queue):
        return is_true(self.router.attributes(queue).get("started"))

    def take_to(self, name, job, choice, pinned):
        """Returns whether that was done."""
        request = choice.request
        if pinned:
            pin(choice, name)
            # Without any_fabric, the submission hook would take the pin for the owner's choice.
            is_done = self.alter(None, job, request, "-l", ANY_FABRIC + "=True")
            unpin(self.order, request)
            return is_done
        if (request.owner.name, name) in self.refused or not self.router.takes(request, name):
            return False
        server = self.router.attributes("")
        account = owners_account(request.owner, server)
        if next_select_of(request.resources):
            is_there = account and (name == request.queue or self.run(account, "qmove", name, job.id))
            return is_there and self.alter(account, job, request)
        is_manager_here = is_listed_as("managers", Owner(request.owner.name), server)
        if is_manager_here or is_true(self.router.attributes(name).get("from_route_only")):
            account = None
        # PBS holds root to none of the queue's rules, so root moves only a job of which we know that it passes them.
        if not account and not (
            self.router.is_sure(request, name) and self.router.takes(self.request_of(job, {}), name)
        ):
            return False
        if self.run(account, "qmove", name, job.id):
            return True
        self.refused.add((request.owner.name, name))
        return False

    def alter(self, account, job, request, *options):
        spelling = NODES if request.form == NODES else SELECT
        text = request.changes.get(spelling) or request.resources[spelling]
        return self.run(account, "qalter", "-l", "%s=%s" % (spelling, text), *(options + (job.id,)))

    def run(self, account, *command):
        self.commands += 1
        try:
            run_pbs_as(account, *command)
        except Failure as failure:
            pbs.logmsg(pbs.LOG_DEBUG, "%s: %s" % (" ".join(command), failure))
            return False
        return True


def move_jobs(settings, event):
    states = (pbs.JOB_STATE_QUEUED, pbs.JOB_STATE_HELD, pbs.JOB_STATE_WAITING)
    waiting = [job for job in pbs.server().jobs() if job.job_state in states and is_true(job.Resource_List[ANY_FABRIC])]
    if not waiting:
        return
    mover = Mover(settings, event.vnode_list)
    for job in waiting:
        if mover.commands >= MOST_COMMANDS:
            break
        try:
            mover.consider(job)
        except Refused as refusal:
            pbs.logmsg(pbs.LOG_DEBUG, "%s: %s" % (job.id, refusal))
    if mover.commands:
        start_a_cycle()


def main(settings):
    run_tick(move_jobs, settings)
