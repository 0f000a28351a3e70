from glee_mcp.cli import main

main()
