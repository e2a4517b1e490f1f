from ..plugin_utils.entry.action import PbsAction


class ActionModule(PbsAction):
    task = "explain.pbs_request_info"
