from foundation.app_config import SignoffApp


class AgentRequestsApp(SignoffApp):
    name = "bridge.agents"
    label = "agent_requests"
    registers = ("kind",)
