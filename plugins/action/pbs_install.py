from ..plugin_utils.entry.action import PbsAction, load_ahead

load_ahead("pbs_install", "install")


class ActionModule(PbsAction):
    task = "install.pbs_install"
