from ..plugin_utils.action import PbsAction


class ActionModule(PbsAction):
    task = "explain.pbs_request_info"
