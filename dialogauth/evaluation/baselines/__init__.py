"""The methods of the two papers, kept for comparison. No login uses them.

Ma Bin, Text-Independent Bilingual Speaker Verification System (the thesis), and Alkanhal,
Alghamdi and Muzaffar, Speaker Verification Based on Saudi Accented Arabic Database.
"""
