"""The slides on RSVI and RSQ: Liang (2020), presenting Fei, Yang, Chen, Wang and Xie, arXiv 2006.13827."""
