source = "hiden"
